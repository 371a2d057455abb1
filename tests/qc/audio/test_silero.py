import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

from qc.audio import silero
from qc.audio.spectra import spectra
from qc.weights import fetch
from tests.qc.sounds import take


def test_the_rearranged_model_agrees_with_the_published_one(model):
    samples = take(2)[: 400 * 512]
    chunks = sliding_window_view(np.pad(samples / np.float32(32_768), (64, 0)), 576)[::512]
    state = np.zeros((1, 1, 128), np.float32)
    published = onnxruntime.InferenceSession(fetch(silero.MODEL))
    expected = published.run(None, {"input": chunks, "h": state, "c": state})[0]
    ours = np.concatenate(list(map(silero.Silero().probabilities, spectra(samples, gain=1))))
    np.testing.assert_allclose(ours, expected, atol=1e-4)
