"""Writes the working audio as a WAV file with no tags. Importing this loads no audio library."""

import io
import struct
import warnings
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RATE = 16_000
SAMPLE_BYTES = 2
HEADER_BYTES = 44
LARGEST_BYTES = 2**32 - 2 * HEADER_BYTES  # Of samples, since the header counts in 32 bits.


def wav_bytes(samples: "NDArray[np.int16]") -> bytes:
    # A view and not a copy, since the samples can be hours long.
    return _write(samples.astype("<i2", order="C", copy=False).view("u1").data)


def wav_header(count: int, rate: int = RATE, width: int = SAMPLE_BYTES) -> bytes:
    """Return the header for `count` samples of `width` bytes, for a caller that streams them.

    An odd number of bytes must be followed by a zero.
    """
    header, size = bytearray(_empty_file()), count * width
    struct.pack_into("<I", header, 4, HEADER_BYTES - 8 + size + size % 2)
    struct.pack_into("<IIHH", header, 24, rate, rate * width, width, 8 * width)
    struct.pack_into("<I", header, HEADER_BYTES - 4, size)
    return bytes(header)


@cache
def _empty_file() -> bytes:
    return _write(b"")


@cache
def _audio_segment() -> Any:
    with warnings.catch_warnings():
        # pydub warns where there is no ffmpeg program, which writing WAV does not need.
        warnings.simplefilter("ignore")
        from pydub import AudioSegment
    return AudioSegment


def _write(pcm: bytes | memoryview) -> bytes:
    out = io.BytesIO()
    _audio_segment()(pcm, sample_width=SAMPLE_BYTES, frame_rate=RATE, channels=1).export(out, "wav")
    return out.getvalue()
