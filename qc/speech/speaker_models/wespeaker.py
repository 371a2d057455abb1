"""A user's own speaker model in WeSpeaker's ONNX layout: (batch, time, 80) in, embeddings out."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qc.audio.samples import FRAME, FULL_SCALE, RATE, Floats
from qc.speech.mel_power import triangles
from qc.speech.onnx_session import one_thread
from qc.weights import ModelUnavailable

BANDS, WIDTH, PADDED, LOWEST_HZ, EMPHASIS = 80, 400, 512, 20, 0.97


class WeSpeaker:
    hop = 80  # these models cost several times GE2E, and need less averaging

    def __init__(self, path: Path) -> None:
        try:
            self.session = one_thread(path)
            (_,) = self.embed(np.zeros((1, 2 * BANDS, BANDS), np.float32))
        except Exception as why:  # ONNX Runtime's errors share no narrower base class
            raise ModelUnavailable(
                f"{path} is not an ONNX speaker model that takes {BANDS} filterbank bands: {why}"
            ) from why

    def features(self, wave: Floats) -> Floats:
        """Kaldi's log filterbank with a Hamming window and no dither."""
        frames = sliding_window_view(np.pad(wave * FULL_SCALE, WIDTH // 2), WIDTH)[::FRAME]
        frames = frames - frames.mean(axis=1, keepdims=True)
        frames -= EMPHASIS * np.hstack([frames[:, :1], frames[:, :-1]])
        power = np.abs(np.fft.rfft(frames * np.hamming(WIDTH), PADDED)) ** 2
        return np.log((power @ _filters()).clip(np.finfo(np.float32).eps)).astype(np.float32)

    def embed(self, windows: Floats) -> Floats:
        centred = windows - windows.mean(axis=1, keepdims=True)
        name = self.session.get_inputs()[0].name
        # One at a time, since some exports fix the batch size.
        return np.stack([self.session.run(None, {name: one[None]})[-1].ravel() for one in centred])


@cache
def _filters() -> np.ndarray:
    lowest, highest = np.log1p(np.array([LOWEST_HZ, RATE / 2]) / 700)
    bins = np.log1p(np.fft.rfftfreq(PADDED, 1 / RATE) / 700)
    return triangles(bins, np.linspace(lowest, highest, BANDS + 2))
