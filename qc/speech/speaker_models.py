"""Load the speaker model that a setting names. Each one turns speech into a vector.

"ge2e" is built in. Anything else is in WeSpeaker's layout: an ONNX file, a folder that holds one,
or "OWNER/REPOSITORY[@COMMIT]/FILE.onnx@SHA256" on huggingface.co. A relative path starts in the
models folder.
"""

import pickle
from collections import OrderedDict
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from qc.audio.samples import FRAME, FULL_SCALE, RATE, Floats
from qc.onnx_session import open_session
from qc.speech.mel import mel_power, triangles
from qc.speech.similarity import GE2E
from qc.speech.speaker_files import GE2E_WEIGHTS, download_for, on_disk
from qc.weights import ModelUnavailable, fetch

WIDTH = 400  # samples in a frame, for both kinds of model
GE2E_BANDS, LAYERS, STATE = 40, 3, 256

HEADER_PICKLES = 3  # a magic number, the format's version and the writer's byte order

KALDI_BANDS, PADDED, LOWEST_HZ, EMPHASIS = 80, 512, 20, 0.97


class Encoder(Protocol):
    hop: int  # frames from the start of one window to the next

    def features(self, wave: Floats) -> Floats:
        """Return a row of features for each 10 ms frame."""

    def embed(self, windows: Floats) -> Floats:
        """Embed (window, frame, feature) as (window, dimension)."""


@cache
def load_encoder(model: str) -> Encoder:
    if model == GE2E:
        return Ge2e()
    download = download_for(model)
    if path := fetch(download) if download else on_disk(model):
        return WeSpeaker(path)
    raise ModelUnavailable(
        f"There is no speaker model {model!r}. Name {GE2E}, an ONNX file, a folder with one ONNX "
        "file in it, or OWNER/REPOSITORY/FILE.onnx@SHA256 on huggingface.co."
    )


class Ge2e:
    """Resemblyzer's GE2E voice encoder, a three-layer LSTM, built as ONNX from its weights."""

    hop = 40

    def __init__(self) -> None:
        weights = read_weights(fetch(GE2E_WEIGHTS), "model_state")
        self.session = open_session(_ge2e_graph(weights))

    def features(self, wave: Floats) -> Floats:
        return mel_power(wave, WIDTH, GE2E_BANDS)

    def embed(self, windows: Floats) -> Floats:
        return self.session.run(None, {"layer0": windows.swapaxes(0, 1)})[0]


def _gates(rows: Floats) -> Floats:
    """Reorder gates from PyTorch's input, forget, cell, output to ONNX's, with output second."""
    entry, forget, cell, output = np.split(rows, 4)
    return np.concatenate([entry, output, forget, cell])[None]


def _ge2e_graph(weights: dict[str, Floats]) -> bytes:
    import onnx  # Slow to load, and the web server imports this module too.
    from onnx import helper, numpy_helper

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
        [helper.make_tensor_value_info("layer0", onnx.TensorProto.FLOAT, [None, None, GE2E_BANDS])],
        [helper.make_tensor_value_info("voice", onnx.TensorProto.FLOAT, [None, STATE])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 16)])
    return model.SerializeToString()


def _tensor(storage: str, offset: int, shape: tuple, strides: tuple, *_: Any) -> tuple:
    return storage, offset, shape, strides


class _TensorsOnly(pickle.Unpickler):
    ALLOWED = {
        ("collections", "OrderedDict"): OrderedDict,
        ("torch", "FloatStorage"): float,
        ("torch._utils", "_rebuild_tensor_v2"): _tensor,
    }

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in self.ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a file of weights")
        return self.ALLOWED[module, name]

    def persistent_load(self, saved: tuple) -> str:
        _, _, storage, *_ = saved
        return storage


def read_weights(path: Path, part: str) -> dict[str, Floats]:
    """Read the tensors under the key `part` of a checkpoint, without running any code in it.

    The format is PyTorch's from before 1.6, and PyTorch is not needed.
    """
    with path.open("rb") as file:
        *_, checkpoint, keys = (_TensorsOnly(file).load() for _ in range(HEADER_PICKLES + 2))
        storages = {}
        for key in keys:
            count = int.from_bytes(file.read(8), "little")
            storages[key] = np.frombuffer(file.read(4 * count), "<f4")
    return {
        name: as_strided(storages[key][offset:], shape, [4 * step for step in strides]).copy()
        for name, (key, offset, shape, strides) in checkpoint[part].items()
    }


class WeSpeaker:
    """A user's own model in WeSpeaker's ONNX layout: (batch, time, 80) in, embeddings out."""

    hop = 80  # these models cost several times GE2E, and need less averaging

    def __init__(self, path: Path) -> None:
        try:
            self.session = open_session(path)
            (_,) = self.embed(np.zeros((1, 2 * KALDI_BANDS, KALDI_BANDS), np.float32))
        except Exception as why:  # ONNX Runtime's errors share no narrower base class
            raise ModelUnavailable(
                f"{path} is not an ONNX speaker model that takes {KALDI_BANDS} filterbank bands: "
                f"{why}"
            ) from why

    def features(self, wave: Floats) -> Floats:
        """Compute Kaldi's log filterbank, with a Hamming window and no dither."""
        frames = sliding_window_view(np.pad(wave * FULL_SCALE, WIDTH // 2), WIDTH)[::FRAME]
        frames = frames - frames.mean(axis=1, keepdims=True)
        frames -= EMPHASIS * np.hstack([frames[:, :1], frames[:, :-1]])
        power = np.abs(np.fft.rfft(frames * np.hamming(WIDTH), PADDED)) ** 2
        return np.log((power @ _kaldi_filters()).clip(np.finfo(np.float32).eps)).astype(np.float32)

    def embed(self, windows: Floats) -> Floats:
        centred = windows - windows.mean(axis=1, keepdims=True)
        name = self.session.get_inputs()[0].name
        # One at a time, since some exports fix the batch size.
        return np.stack([self.session.run(None, {name: one[None]})[-1].ravel() for one in centred])


@cache
def _kaldi_filters() -> np.ndarray:
    lowest, highest = np.log1p(np.array([LOWEST_HZ, RATE / 2]) / 700)
    bins = np.log1p(np.fft.rfftfreq(PADDED, 1 / RATE) / 700)
    return triangles(bins, np.linspace(lowest, highest, KALDI_BANDS + 2))
