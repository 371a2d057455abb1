"""Test audio: the spoken fixtures, and ways to alter and encode them in process."""

import io
import subprocess
from functools import cache

import av
import numpy as np

from qc.audio.analysis import analyse_samples
from qc.audio.decode import decode
from qc.audio.fingerprint import candidates, overlap
from qc.audio.levels import peak_db
from qc.audio.samples import RATE, to_samples
from qc.rules import Rules
from tests.support.needs import FIXTURES, program

TAKES = sorted((FIXTURES / "speech").glob("take[0-9].*"))
NO_LIMITS = Rules(max_duration_s=None, max_bytes=None)


@cache
def load(path):
    samples = decode(path, NO_LIMITS)
    samples.flags.writeable = False
    return samples


def take(number):
    return load(TAKES[number - 1])


def measure(samples):
    return analyse_samples(samples, Rules()).measurements


def fingerprint(samples):
    return analyse_samples(samples, Rules()).fingerprint


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.int16)


def tone(hertz, seconds, rate=RATE):
    return to_samples(16_000 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate))


def hiss(seconds):
    return to_samples(np.random.default_rng(0).normal(0, 2_000, round(seconds * RATE)))


def thump():
    seconds = np.arange(round(0.3 * RATE)) / RATE
    return to_samples(30_000 * np.sin(2 * np.pi * 70 * seconds) * np.exp(-15 * seconds))


def peaking_at(samples, decibels):
    return louder(samples, decibels - peak_db(samples))


def rms(samples):
    return float(np.sqrt(np.mean(np.square(samples, dtype=float))))


def louder(samples, decibels):
    return to_samples(samples * 10 ** (decibels / 20))


def under_noise(samples, noise, snr_db):
    noise = np.resize(noise, len(samples))
    mixed = samples + noise * (rms(samples) / rms(noise) / 10 ** (snr_db / 20))
    return to_samples(mixed * min(1, 32_767 / np.abs(mixed).max()))


def encoded(
    samples,
    container="wav",
    codec="pcm_s16le",
    *,
    rate=RATE,
    layout="mono",
    bit_rate=None,
    source_rate=RATE,
    options=None,
    codec_options=None,
):
    """A file's bytes. `samples` is int16 or float32, shaped (time,) or (time, channels)."""
    frame = av.AudioFrame.from_ndarray(
        samples.reshape(1, -1).copy(),
        format="s16" if samples.dtype == np.int16 else "flt",
        layout="mono" if samples.ndim == 1 else layout,
    )
    frame.sample_rate, frame.pts = source_rate, 0
    file = io.BytesIO()
    with av.open(file, "w", format=container, container_options=options) as out:
        stream = out.add_stream(codec, rate=rate, layout=layout, options=codec_options)
        if bit_rate:
            stream.bit_rate = bit_rate
        out.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


def decoded(data, rules=NO_LIMITS):
    return decode(io.BytesIO(data), rules)


def opus(samples, bit_rate=24_000):
    return encoded(samples, "webm", "libopus", rate=48_000, bit_rate=bit_rate)


def aac(samples, bit_rate=48_000):
    return encoded(samples, "mp4", "aac", rate=44_100, bit_rate=bit_rate)


def mp3(samples, bit_rate=32_000):
    return encoded(samples, "mp3", "libmp3lame", rate=22_050, bit_rate=bit_rate)


def with_absurd_size(box, offset):
    """An MP4 file with a number in one box so large that FFmpeg says "out of memory"."""
    data = bytearray(aac(tone(440, 1)))
    start = data.rindex(box) + offset
    data[start : start + 4] = b"\x3f\xff\xff\xff"
    return bytes(data)


def found(earlier, later):
    """Whether `later` is found to copy `earlier`, through the index and then verification."""
    shared_keys = set(earlier.index_keys()) & set(later.probe_keys())
    return bool(candidates((key, "earlier") for key in shared_keys) and overlap(later, earlier))


def at_8_khz(samples):
    return decoded(encoded(samples, rate=8_000))


def mu_law(samples):
    return decoded(encoded(samples, codec="pcm_mulaw", rate=8_000))


def amr(samples):
    """AMR-NB at 12.2 kbit/s. PyAV decodes it but has no encoder, so SoX writes it."""
    command = [program("sox"), "-t", "wav", "-", "-t", "amr-nb", "-C", "7", "-"]
    return decoded(subprocess.check_output(command, input=encoded(samples, rate=8_000)))


def telephone_band(samples):
    """Nothing at all outside 300 to 3,400 Hz: steeper than any real line."""
    spectrum, hertz = np.fft.rfft(samples), np.fft.rfftfreq(len(samples), 1 / RATE)
    return to_samples(np.fft.irfft(spectrum * ((hertz >= 300) & (hertz <= 3_400)), len(samples)))


def sphere(samples, rate=RATE, coding="pcm", data=None, width=2):
    """A NIST SPHERE file of big-endian samples, shaped (samples, channels), or of other `data`."""
    fields = {"sample_count": len(samples), "channel_count": samples.shape[1], "sample_rate": rate}
    lines = [f"{name} -i {value}" for name, value in (fields | {"sample_n_bytes": width}).items()]
    lines += [f"sample_coding -s{len(coding)} {coding}"]
    lines += ["sample_byte_format -s2 10" if width == 2 else "sample_byte_format -s1 1"]
    header = "\n".join(["NIST_1A", "   1024", *lines, "end_head", ""]).ljust(1024)
    return header.encode() + (data or samples.astype(">i2").tobytes())
