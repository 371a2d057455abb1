"""Run Silero's neural voice detector, with its weights rearranged at load time for speed.

The published graph computes its spectra by convolution and then runs hundreds of tiny
convolutions. Here the spectra come from an FFT and each layer is a plain matrix product, which
gives the same probabilities. Its 8 kHz model has windows of the same length in time, so it reads
the lower half of the same spectra.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from qc.audio.bandwidth import Bandwidth
from qc.audio.samples import Floats
from qc.audio.spectra import SPECTRA_PER_CHUNK
from qc.onnx_session import open_session
from qc.weights import InWheel, ModelFile, fetch

MODEL = ModelFile(
    name="silero-vad-6.3-8k-16k.onnx",
    sha256="f6f4407b41e05e277e7f5cfd9b9ae957b1dfe763c6076a934734c0b448e09b31",
    origin=InWheel("silero-vad==6.3", "silero_vad/data/silero_vad.onnx"),
)
STRIDES = (1, 2, 2, 1)
STATE = 128
NARROW_BINS = 65
GATES = [0, 3, 1, 2]  # PyTorch's input, forget, cell and output gates, in ONNX's order


class Silero:
    """The detector's state through one recording, block after block."""

    def __init__(self, bandwidth: Bandwidth) -> None:
        self.bandwidth = bandwidth
        self.hidden = self.cell = np.zeros((1, 1, STATE), np.float32)

    def probabilities(self, spectra: Floats) -> Floats:
        """Return the probability of speech in each 32 ms chunk."""
        narrow = self.bandwidth.narrow
        if narrow:  # At half the rate a window sums half as many samples.
            spectra = self.bandwidth.filled(spectra[..., :NARROW_BINS] * np.float32(0.5))
        steps = {f"in0.{step}": spectra[:, step] for step in range(SPECTRA_PER_CHUNK)}
        speech, self.hidden, self.cell = session(narrow=narrow).run(
            None, {**steps, "h": self.hidden, "c": self.cell}
        )
        return speech.ravel()


@cache
def session(*, narrow: bool) -> onnxruntime.InferenceSession:
    """Load the 8 kHz model or the 16 kHz one. One file holds both."""
    prefix = "8k/" if narrow else "16k/"
    weights = {
        name.removeprefix(prefix): numpy_helper.to_array(tensor)
        for name, tensor in _tensors(onnx.load(fetch(MODEL)).graph)
        if name.startswith(prefix)
    }
    return open_session(_rearranged(weights).SerializeToString())


def _tensors(graph: onnx.GraphProto) -> Iterator[tuple[str, onnx.TensorProto]]:
    """Yield the constants of a graph and of its branches, with their names."""
    yield from ((tensor.name, tensor) for tensor in graph.initializer)
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("t"):
                yield node.output[0], attribute.t
            elif attribute.HasField("g"):
                yield from _tensors(attribute.g)


def _rearranged(weights: dict[str, Floats]) -> onnx.ModelProto:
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
        kernel, bias = (weights[f"encoder.{layer}.reparam_conv.{it}"] for it in ("weight", "bias"))
        outputs = []
        for centre in range(0, len(steps), stride):
            # Taps that fall on the zero padding are left out.
            taps = [tap for tap in range(3) if 0 <= centre + tap - 1 < len(steps)]
            name = f"in{layer + 1}.{centre}"
            joined = node("Concat", [steps[centre + tap - 1] for tap in taps], f"{name}.x", axis=1)
            matrix = np.concatenate([kernel[:, :, tap].T for tap in taps])
            outputs.append(node("Relu", [dense(joined, name, matrix, bias)], name))
        steps = outputs

    def gates(*names: str) -> Floats:
        parts = [np.split(weights[f"decoder.rnn.{name}"], len(GATES)) for name in names]
        return np.concatenate([part[gate] for part in parts for gate in GATES])[None]

    recurrent = {"w": gates("weight_ih"), "r": gates("weight_hh"), "b": gates("bias_ih", "bias_hh")}
    constants.update(recurrent)
    sequence = node("Reshape", [steps[0], "sequence_shape"], "sequence")
    lstm_inputs = [sequence, *recurrent, "", "h", "c"]
    nodes.append(helper.make_node("LSTM", lstm_inputs, ["states", "hn", "cn"], hidden_size=STATE))
    rows = node("Relu", [node("Reshape", ["states", "rows_shape"], "rows")], "active")
    last = "decoder.decoder.2"
    logits = dense(rows, "output", weights[f"{last}.weight"][0], weights[f"{last}.bias"])
    node("Sigmoid", [logits], "speech")

    def tensors(names: list[str], shape: list[int | None]) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, shape) for n in names]

    bins = weights["encoder.0.reparam_conv.weight"].shape[1]
    graph = helper.make_graph(
        nodes,
        "silero",
        tensors(inputs, [None, bins]) + tensors(["h", "c"], [1, 1, STATE]),
        tensors(["speech"], [None, 1]) + tensors(["hn", "cn"], [1, 1, STATE]),
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 16)])
