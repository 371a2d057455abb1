import numpy as np
import onnxruntime
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from qc.audio import silero
from qc.audio.bandwidth import Bandwidth
from qc.audio.spectra import spectra
from qc.weights import fetch
from tests.qc.sounds import at_8_khz, take


def published(samples, rate):
    size, context = rate * 32 // 1000, rate * 4 // 1000
    padded = np.pad(samples / np.float32(32_768), (context, 0))
    session = onnxruntime.InferenceSession(fetch(silero.MODEL))
    state = np.zeros((2, 1, 128), np.float32)
    for chunk in sliding_window_view(padded, size + context)[::size]:
        speech, state = session.run(
            None, {"input": chunk[None], "state": state, "sr": np.array(rate)}
        )
        yield speech.item()


# Mirroring a chunk's end is not quite the same at the two rates.
@pytest.mark.parametrize(("rate", "tolerance"), [(16_000, 1e-4), (8_000, 0.03)])
def test_the_rearranged_models_agree_with_the_published_ones(model, rate, tolerance):
    narrow = rate == 8_000
    samples = (at_8_khz(take(2)) if narrow else take(2))[: 200 * 512]
    expected = list(published(samples[:: 16_000 // rate], rate))
    detector = silero.Silero(Bandwidth(narrow=narrow))
    ours = np.concatenate(list(map(detector.probabilities, spectra(samples, gain=1))))
    np.testing.assert_allclose(ours, expected, atol=tolerance)
