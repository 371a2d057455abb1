"""Run pyannote's segmentation 3.0: which of up to three voices speak in each frame of a window."""

from functools import cache

import numpy as np
import onnxruntime

from qc.audio.samples import FRAME, FULL_SCALE, Floats, Samples
from qc.hub import OnHub
from qc.onnx_session import open_session
from qc.weights import ModelFile, fetch

MODEL = ModelFile(
    name="pyannote-segmentation-3.0.onnx",
    sha256="057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    origin=OnHub(
        "onnx-community/pyannote-segmentation-3.0",
        "733a93b6473d019a773298e08cefa686894b1854",
        "onnx/model.onnx",
    ),
)
STEP, REACH = 270, 991  # samples between the model's frames, and samples that each one hears
# The model's classes are sets of voices: nobody, each alone, each pair.
SETS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])


@cache
def session() -> onnxruntime.InferenceSession:
    return open_session(fetch(MODEL))


def activity(samples: Samples) -> Floats:
    """Return (10 ms frame, voice) probabilities. The voices' order holds only in this window."""
    wave = np.pad(samples, (0, max(0, 2 * REACH - len(samples)))).astype(np.float32) / FULL_SCALE
    (logs,) = session().run(None, {"input_values": wave[None, None]})[0]
    centres = (np.arange(len(samples) // FRAME) + 0.5) * FRAME
    nearest = np.rint((centres - REACH / 2) / STEP).astype(int).clip(0, len(logs) - 1)
    return (np.exp(logs) @ SETS).astype(np.float32)[nearest]
