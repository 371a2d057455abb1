"""Speaker models: speech in, a vector out. `scales` is light; the rest loads ONNX Runtime."""
