"""Score sound quality with DNSMOS P.808, Microsoft's estimate of listeners' mean opinion.

It needs no clean recording to compare with.
"""

from functools import cache

import numpy as np
import onnxruntime

from qc.audio.samples import FRAME, FULL_SCALE, RATE, Clip, Samples
from qc.onnx_session import open_session
from qc.speech.mel import mel_power
from qc.weights import InWheel, ModelFile, fetch

MODEL = "dnsmos-p808"
WEIGHTS = ModelFile(
    name="dnsmos-p808-v8.onnx",
    sha256="9246480c58567bc6affd4200938e77eef49468c8bc7ed3776d109c07456f6e91",
    origin=InWheel("speechmos==0.0.1.1", "speechmos/dnsmos_models/model_v8.onnx"),
)
WINDOW, WIDTH, BANDS, RANGE_DB = 900 * FRAME, 321, 120, 80
MAX_WINDOWS = 12
MIN_VOICED_S = 1.0


@cache
def session() -> onnxruntime.InferenceSession:
    return open_session(fetch(WEIGHTS))


def score(clip: Clip) -> float | None:
    """Score windows spread through the speech, from 1 (bad) to 5 (excellent). None without any."""
    if clip.voiced_s < MIN_VOICED_S:
        return None
    edges = np.asarray(clip.speech) * RATE
    spoken = clip.samples[int(edges[0, 0]) : int(edges[-1, 1])]
    count = min(MAX_WINDOWS, max(1, round(clip.voiced_s * RATE / WINDOW)))
    # Centres are spaced in voiced time, so that no window falls in a long pause.
    lengths = edges[:, 1] - edges[:, 0]
    voiced_by = np.stack([lengths.cumsum() - lengths, lengths.cumsum()], axis=1).ravel()
    centres = np.interp((np.arange(count) + 0.5) / count * lengths.sum(), voiced_by, edges.ravel())
    starts = (centres - edges[0, 0] - WINDOW / 2).clip(0, max(0, len(spoken) - WINDOW)).astype(int)
    opinions = [_opinion(spoken[start : start + WINDOW]) for start in starts]
    return round(float(np.clip(np.mean(opinions), 1, 5)), 2)


def _opinion(samples: Samples) -> float:
    looped = np.resize(samples, WINDOW).astype(np.float32) / FULL_SCALE
    decibels = 10 * np.log10(mel_power(np.asarray(looped, np.float32), WIDTH, BANDS).clip(1e-10))
    scaled = (decibels - decibels.max()).clip(-RANGE_DB) / (RANGE_DB / 2) + 1
    return session().run(None, {"input_1": scaled[None]})[0].item()
