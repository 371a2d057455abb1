"""Keep long audio in a temporary file, so that memory does not grow with its length.

The file is mapped, so callers get an ordinary array. Whatever walks through all of one uses
`blocks`, or calls `release` as it goes.
"""

import io
import mmap
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from qc.audio.wav import HEADER_BYTES, RATE, SAMPLE_BYTES, wav_header

IN_MEMORY = 640 * RATE  # samples: more than the longest take, by default


def gather(parts: Iterable[bytes | memoryview]) -> NDArray[np.int16]:
    """Join 16-bit samples into one array: in memory if they are few, and else on the disk."""
    pcm, rest = bytearray(), iter(parts)
    for part in rest:
        pcm += part
        if len(pcm) > IN_MEMORY * SAMPLE_BYTES:
            break
    else:
        return np.frombuffer(pcm, np.int16)
    with tempfile.TemporaryFile() as file:  # It has no name, so no crash leaves a voice behind.
        file.write(pcm)
        del pcm
        file.writelines(rest)
        file.flush()
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.ndarray(len(mapping) // SAMPLE_BYTES, np.int16, mapping)


def release(samples: NDArray[np.int16]) -> None:
    """Give back the memory that reading spooled samples took. They can still be read."""
    owner = samples.base
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, mmap.mmap):
        owner.madvise(mmap.MADV_DONTNEED)


def blocks(samples: NDArray[np.int16], size: int = IN_MEMORY) -> Iterator[NDArray[np.int16]]:
    """Yield the samples `size` at a time, with only one block in memory."""
    for start in range(0, len(samples), size):
        yield samples[start : start + size]
        release(samples)


class WavFile(io.RawIOBase):
    """Samples that are read as a mono WAV file, without being copied into one."""

    def __init__(self, samples: NDArray[np.int16], rate: int = RATE) -> None:
        self._samples = np.ascontiguousarray(samples, "<i2")
        self._header, self._position = wav_header(len(samples), rate), 0
        self.size = HEADER_BYTES + samples.nbytes

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def read(self, count: int | None = -1) -> bytes:
        start = self._position
        stop = self.size if count is None or count < 0 else start + count
        body = self._samples.view("u1")[max(start - HEADER_BYTES, 0) : max(stop - HEADER_BYTES, 0)]
        data = self._header[start:stop] + body.data
        release(self._samples)
        self._position += len(data)
        return data
