import csv
import io

import numpy as np
import pytest

from qc.audio.decode import Refused
from qc.audio.samples import RATE
from tests.qc.sounds import TAKES, decoded, encoded, load, rms, take, tone
from tests.support.needs import shared


def test_files_from_real_devices_have_their_true_length():
    folder = shared("devices")
    for row in csv.DictReader(io.StringIO((folder / "expected.tsv").read_text()), delimiter="\t"):
        if float(row["seconds"]):
            seconds = len(load(folder / row["file"])) / RATE
            assert seconds == pytest.approx(float(row["seconds"]), abs=0.1), row["file"]
        else:
            with pytest.raises(Refused, match="empty"):
                load(folder / row["file"])


@pytest.mark.parametrize("rate", [22_050, 44_100, 48_000])
def test_high_tones_do_not_fold_into_the_speech_band(rate):
    high, low = (
        decoded(encoded(tone(hertz, 3, rate), rate=rate, source_rate=rate))
        for hertz in (10_000, 1_000)
    )
    assert rms(high[100:-100]) < rms(low) / 1_000
    assert np.abs(low - tone(1_000, 3))[100:-100].max() < 20  # no seam between blocks


@pytest.mark.parametrize(
    ("container", "codec", "layout"),
    [
        ("wav", "pcm_u8", "mono"),
        ("wav", "pcm_s24le", "stereo"),
        ("wav", "pcm_s64le", "mono"),
        ("wav", "pcm_f64le", "stereo"),
        ("caf", "pcm_s16be", "stereo"),
        ("ipod", "alac", "stereo"),
    ],
)
def test_every_sample_format_keeps_its_level(container, codec, layout):
    sound = tone(440, 1)
    channels = np.stack([sound, sound], axis=1) if layout == "stereo" else sound
    assert np.abs(decoded(encoded(channels, container, codec, layout=layout)) - sound).max() <= 256


def test_eight_channels_are_mixed():
    channels = np.repeat(tone(440, 1)[:, None], 8, axis=1)
    mixed = decoded(encoded(channels, "ogg", "libopus", layout="7.1", rate=48_000))
    assert rms(mixed) > 0.7 * rms(tone(440, 1))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("container", "codec"), [("wav", "pcm_s16le"), ("webm", "libopus")])
def test_stereo_keeps_its_speech_in_or_out_of_phase(container, codec, sign):
    speech = take(1)[: 3 * RATE]
    stereo = np.stack([speech, sign * speech], axis=1)
    mixed = decoded(encoded(stereo, container, codec, layout="stereo", rate=48_000))
    assert rms(mixed) == pytest.approx(rms(speech), rel=0.1)


def test_a_stream_may_change_its_rate_and_channels():
    first = encoded(tone(440, 2), "adts", "aac", rate=44_100, layout="stereo")
    second = encoded(tone(880, 2), "adts", "aac", rate=22_050)
    samples = decoded(first + second)
    assert len(samples) / RATE == pytest.approx(4, abs=0.2)
    pitches = [np.abs(np.fft.rfft(samples[at * RATE :][:RATE])).argmax() for at in (1, 3)]
    assert pitches == [440, 880]


def test_floats_that_are_not_numbers_become_silence():
    floats = tone(440, 1) / np.float32(32_768)
    floats[1_000:1_003] = np.nan, np.inf, 1e30
    samples = decoded(encoded(floats, codec="pcm_f32le"))
    assert samples[1_000:1_003].tolist() == [0, 0, 32_767]
    assert np.array_equal(samples[1_003:], tone(440, 1)[1_003:])


def test_a_truncated_file_gives_what_it_holds():
    whole = TAKES[0].read_bytes()
    half = decoded(whole[: len(whole) // 2])
    assert len(half) == pytest.approx(len(take(1)) / 2, rel=0.15)
    assert np.array_equal(half[:-100], take(1)[: len(half) - 100])


def test_speech_after_bad_packets_keeps_its_place():
    damaged = bytearray(TAKES[5].read_bytes())
    damaged[10_000:14_000] = b"\xff" * 4_000
    samples = decoded(bytes(damaged))
    assert len(samples) == pytest.approx(len(take(6)), abs=RATE / 50)
    assert rms(samples[-5 * RATE :]) == pytest.approx(rms(take(6)[-5 * RATE :]), rel=0.02)
