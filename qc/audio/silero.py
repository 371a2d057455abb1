"""Run Silero's neural voice detector, with its weights rearranged at load time for speed.

The published graph computes its spectra by convolution and then runs hundreds of tiny
convolutions. Here the spectra come from an FFT and each layer is a plain matrix product, which
gives the same probabilities.
"""

from functools import cache

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from qc.audio.samples import Floats
from qc.audio.spectra import BINS, SPECTRA_PER_CHUNK
from qc.onnx_session import open_session
from qc.weights import InWheel, ModelFile, fetch

MODEL = ModelFile(
    name="silero-vad-6.3.onnx",
    sha256="b8918bcf4e9e13870dd43a6eda22ab4faaa0afcb22b9c7cd6bc85900d30cffca",
    origin=InWheel("silero-vad==6.3", "silero_vad/data/silero_vad_16k_sequence.onnx"),
)
STRIDES = (1, 2, 2, 1)
STATE = 128


class Silero:
    """The detector's state through one recording, block after block."""

    def __init__(self) -> None:
        self.hidden = self.cell = np.zeros((1, 1, STATE), np.float32)

    def probabilities(self, spectra: Floats) -> Floats:
        """Return the probability of speech in each 32 ms chunk."""
        steps = {f"in0.{step}": spectra[:, step] for step in range(SPECTRA_PER_CHUNK)}
        speech, self.hidden, self.cell = session().run(
            None, {**steps, "h": self.hidden, "c": self.cell}
        )
        return speech.ravel()


@cache
def session() -> onnxruntime.InferenceSession:
    return open_session(_rearranged(onnx.load(fetch(MODEL)).graph).SerializeToString())


def _rearranged(published: onnx.GraphProto) -> onnx.ModelProto:
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in published.initializer}
    constants = {"sequence_shape": np.array([-1, 1, STATE]), "rows_shape": np.array([-1, STATE])}
    nodes = []

    def node(operator: str, inputs: list[str], output: str, **attributes: int) -> str:
        nodes.append(helper.make_node(operator, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def dense(source: str, name: str, matrix: Floats, bias: Floats) -> str:
        constants.update({f"{name}.w": matrix, f"{name}.b": bias})
        return node("Gemm", [source, f"{name}.w", f"{name}.b"], f"{name}.sum")

    inputs = steps = [f"in0.{step}" for step in range(SPECTRA_PER_CHUNK)]
    for layer, stride in enumerate(STRIDES):
        kernel, bias = weights[f"encoder.{layer}.weight"], weights[f"encoder.{layer}.bias"]
        outputs = []
        for centre in range(0, len(steps), stride):
            # Taps that fall on the zero padding are left out.
            taps = [tap for tap in range(3) if 0 <= centre + tap - 1 < len(steps)]
            name = f"in{layer + 1}.{centre}"
            joined = node("Concat", [steps[centre + tap - 1] for tap in taps], f"{name}.x", axis=1)
            matrix = np.concatenate([kernel[:, :, tap].T for tap in taps])
            outputs.append(node("Relu", [dense(joined, name, matrix, bias)], name))
        steps = outputs

    recurrent = next(each for each in published.node if each.op_type == "LSTM").input[1:4]
    constants.update({name: weights[name] for name in recurrent})
    sequence = node("Reshape", [steps[0], "sequence_shape"], "sequence")
    lstm_inputs = [sequence, *recurrent, "", "h", "c"]
    nodes.append(helper.make_node("LSTM", lstm_inputs, ["states", "hn", "cn"], hidden_size=STATE))
    rows = node("Relu", [node("Reshape", ["states", "rows_shape"], "rows")], "active")
    logits = dense(rows, "output", weights["output.weight"][0], weights["output.bias"])
    node("Sigmoid", [logits], "speech")

    def tensors(names: list[str], shape: list[int | None]) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, shape) for n in names]

    graph = helper.make_graph(
        nodes,
        "silero",
        tensors(inputs, [None, BINS]) + tensors(["h", "c"], [1, 1, STATE]),
        tensors(["speech"], [None, 1]) + tensors(["hn", "cn"], [1, 1, STATE]),
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 16)])
