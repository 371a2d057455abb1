"""Resemblyzer's GE2E voice encoder, a three-layer LSTM, built as ONNX from its makers' weights."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from qc.audio.samples import Floats
from qc.speech.mel_power import mel_power
from qc.speech.onnx_session import one_thread
from qc.speech.speaker_models.checkpoint import read_weights
from qc.weights import InWheel, ModelFile, fetch

WEIGHTS = ModelFile(
    name="resemblyzer-0.1.4.pt",
    sha256="39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e",
    origin=InWheel("resemblyzer==0.1.4", "resemblyzer/pretrained.pt"),
)
BANDS, WIDTH, LAYERS, STATE = 40, 400, 3, 256


class Ge2e:
    hop = 40

    def __init__(self) -> None:
        weights = read_weights(fetch(WEIGHTS), "model_state")
        self.session = one_thread(_graph(weights).SerializeToString())

    def features(self, wave: Floats) -> Floats:
        return mel_power(wave, WIDTH, BANDS)

    def embed(self, windows: Floats) -> Floats:
        return self.session.run(None, {"layer0": windows.swapaxes(0, 1)})[0]


def _gates(rows: Floats) -> Floats:
    """PyTorch stacks the gates as input, forget, cell, output; ONNX puts output second."""
    entry, forget, cell, output = np.split(rows, 4)
    return np.concatenate([entry, output, forget, cell])[None]


def _graph(weights: dict[str, Floats]) -> onnx.ModelProto:
    constants = {"first": np.array([0]), "second": np.array([1])}
    constants |= {"w": weights["linear.weight"], "b": weights["linear.bias"]}
    nodes = []
    for n in range(LAYERS):
        constants[f"w{n}"] = _gates(weights[f"lstm.weight_ih_l{n}"])
        constants[f"r{n}"] = _gates(weights[f"lstm.weight_hh_l{n}"])
        constants[f"b{n}"] = np.hstack([_gates(weights[f"lstm.bias_{x}h_l{n}"]) for x in "ih"])
        inputs, outputs = [f"layer{n}", f"w{n}", f"r{n}", f"b{n}"], [f"states{n}", f"last{n}"]
        nodes.append(helper.make_node("LSTM", inputs, outputs, hidden_size=STATE))
        nodes.append(helper.make_node("Squeeze", [f"states{n}", "second"], [f"layer{n + 1}"]))
    nodes[-1] = helper.make_node("Squeeze", [f"last{LAYERS - 1}", "first"], ["last"])
    nodes.append(helper.make_node("Gemm", ["last", "w", "b"], ["sum"], transB=1))
    nodes.append(helper.make_node("Relu", ["sum"], ["voice"]))
    graph = helper.make_graph(
        nodes,
        "ge2e",
        [helper.make_tensor_value_info("layer0", onnx.TensorProto.FLOAT, [None, None, BANDS])],
        [helper.make_tensor_value_info("voice", onnx.TensorProto.FLOAT, [None, STATE])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 16)])
