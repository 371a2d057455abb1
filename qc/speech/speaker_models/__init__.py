"""Speaker models: speech in, a vector out. `names` is light; the rest loads ONNX Runtime."""
