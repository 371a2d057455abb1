"""Opens an untrusted file with FFmpeg, keeping its faults apart from our storage's."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

OPTIONS = {
    # Only formats that hold their own audio: playlists and concat lists point elsewhere.
    "format_whitelist": "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,ogg,w64,wav",
    "protocol_whitelist": "none",
}
SPARE_BYTES = 64_000_000  # more than FFmpeg asks for at once on a sound file


class Refused(Exception):
    """The file itself is at fault. `flag` is "unreadable" or "too_long"; str() is the reason."""

    def __init__(self, flag: str, reason: str) -> None:
        super().__init__(flag, reason)
        self.flag = flag

    def __str__(self) -> str:
        return str(self.args[1])


class _Reader:
    """Keeps a storage error, which FFmpeg would pass off as a damaged or shorter file."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self.file = file
        self.size = size
        self.position = 0
        self.failure: Exception | None = None

    def read(self, count: int) -> bytes:
        if self.failure or self.position >= self.size:
            return b""
        try:
            self.file.seek(self.position)
            data = self.file.read(count)
        except Exception as failure:
            self.failure = failure
            return b""
        self.position += len(data)
        return data

    def seek(self, offset: int, whence: int) -> int:
        # A damaged header can point anywhere, and that must not look like an I/O error.
        position = offset + (0, self.position, self.size)[whence]
        if not 0 <= position < 2**63:
            return -1
        self.position = position
        return position

    def tell(self) -> int:
        return self.position


@contextmanager
def open_audio(file: BinaryIO, max_bytes: int | None) -> Iterator[InputContainer]:
    """The container in a seekable file, known to have a sound track that FFmpeg can decode."""
    file.seek(0, io.SEEK_END)
    size = file.tell()
    if not size:
        raise Refused("unreadable", "The file is empty.")
    if max_bytes is not None and size > max_bytes:
        raise Refused("too_long", f"The file is larger than {max_bytes / 1e6:g} MB.")
    reader = _Reader(file, size)
    try:
        with _open(reader) as container:
            if not container.streams.audio:
                raise Refused("unreadable", "The file has no sound track.")
            if container.streams.audio[0].codec_context is None:
                raise Refused("unreadable", "The sound is in an unknown encoding.")
            yield container
    finally:
        if reader.failure:
            raise reader.failure


def raise_if_out_of_memory(error: av.FFmpegError) -> None:
    """FFmpeg also says "out of memory" when a damaged file claims an absurd size."""
    if isinstance(error, MemoryError):
        np.empty(SPARE_BYTES, np.uint8)  # raises MemoryError if the shortage is real


def _open(reader: _Reader) -> InputContainer:
    try:
        return av.open(reader, "r", container_options=OPTIONS, metadata_errors="ignore")
    except av.FFmpegError as error:
        raise_if_out_of_memory(error)
        raise Refused("unreadable", "The file is not audio, or its header is damaged.") from error
