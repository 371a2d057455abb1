"""A file is refused only for its own faults."""

import errno
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from qc.audio.decode import Refused, decode
from qc.rules import Rules
from tests.qc.sounds import TAKES, decoded, encoded, silence, tone, with_absurd_size

SHORT_FILES = [
    encoded(tone(440, 0.5), container, codec, rate=48_000, layout="stereo")
    for container, codec in [
        ("wav", "pcm_s16le"),
        ("webm", "libopus"),
        ("ogg", "libopus"),
        ("mp4", "aac"),
        ("mp3", "libmp3lame"),
        ("flac", "flac"),
    ]
]


def picture():
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "JPEG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (encoded(silence(1))[:78], "empty"),
        (b"Dear diary,\n" * 100, "not audio"),
        (picture(), "not audio"),
        (np.random.default_rng(0).bytes(50_000), "not audio"),
        (encoded(silence(0.01), rate=1, source_rate=1), "1 Hz"),
        (with_absurd_size(b"stts", 8), "header is damaged"),
        (with_absurd_size(b"stsz", 8), "no audio that can be decoded"),
    ],
    ids=["no bytes", "no samples", "text", "picture", "random", "absurd rate", "table", "packets"],
)
def test_what_is_not_audio_is_refused_with_a_reason(data, reason):
    with pytest.raises(Refused, match=reason) as refusal:
        decoded(data)
    assert refusal.value.flag == "unreadable"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "ffconcat version 1.0\nfile private.wav\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nprivate.wav\n#EXT-X-ENDLIST"),
    ],
)
def test_playlists_are_not_followed(name, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(encoded(tone(440, 1)))
    (tmp_path / name).write_text(text)
    with pytest.raises(Refused, match="not audio"):
        decode(tmp_path / name, Rules())


def test_decoding_stops_at_the_limit():
    small_but_long = io.BytesIO(encoded(silence(600), "flac", "flac"))
    done = []
    with pytest.raises(Refused, match="longer than the limit of 60 s") as refusal:
        decode(small_but_long, Rules(max_duration_s=60), done.append)
    assert refusal.value.flag == "too_long"
    assert 50 < max(done) < 63


def test_a_recorder_may_stop_a_moment_late():
    assert len(decoded(encoded(silence(11)), Rules(max_duration_s=10))) == len(silence(11))


def test_an_oversized_file_is_refused():
    with pytest.raises(Refused, match="larger than 1 MB") as refusal:
        decoded(encoded(silence(40)), Rules(max_bytes=1_000_000))
    assert refusal.value.flag == "too_long"


@pytest.mark.parametrize("good_bytes", [0, 30_000])
def test_a_failing_disk_is_not_the_files_fault(good_bytes):
    class FailingDisk(io.BytesIO):
        def read(self, count):
            if self.tell() >= good_bytes:
                raise OSError(errno.EIO, "disk failed")
            return super().read(count)

    with pytest.raises(OSError, match="disk failed"):
        decode(FailingDisk(TAKES[0].read_bytes()), Rules())


@pytest.mark.parametrize("box", [b"stts", b"stsz"])
def test_a_real_shortage_of_memory_is_not_the_files_fault(box, monkeypatch):
    monkeypatch.setattr("qc.audio.decode.SPARE_BYTES", 2**62)
    with pytest.raises(MemoryError):
        decoded(with_absurd_size(box, 8))


@settings(max_examples=300)
@given(
    st.sampled_from(range(len(SHORT_FILES))),
    st.lists(st.tuples(st.integers(-900, 900), st.integers(0, 255)), max_size=8),
    st.floats(0.01, 1),
)
def test_a_damaged_file_decodes_or_is_refused(number, changes, share_kept):
    data = bytearray(SHORT_FILES[number])
    for position, value in changes:
        data[position % len(data)] = value
    try:
        outcome = len(decoded(bytes(data[: round(share_kept * len(data))]), Rules())) > 0
    except Refused as refusal:
        outcome = refusal.flag in ("unreadable", "too_long")
    assert outcome
