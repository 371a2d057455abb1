import io
import wave

import pytest

from qc.audio.samples import RATE
from qc.audio.wav import HEADER_BYTES, wav_bytes, wav_header
from tests.qc.sounds import take


def test_wav_holds_the_samples_and_nothing_else():
    data = wav_bytes(take(1))
    with wave.open(io.BytesIO(data)) as wav:
        assert wav.getparams()[:3] == (1, 2, RATE)
    assert data[HEADER_BYTES:] == take(1).tobytes()


@pytest.mark.parametrize("part", [slice(0), slice(1), slice(None), slice(None, None, 2)])
def test_the_bytes_are_those_of_the_standard_librarys_writer(part):
    samples, expected = take(1)[part], io.BytesIO()
    with wave.open(expected, "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes(samples.tobytes())
    assert wav_bytes(samples) == expected.getvalue()
    assert wav_header(len(samples)) == expected.getvalue()[:HEADER_BYTES]
