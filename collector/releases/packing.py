"""Packs a stream of files into a folder or a tar, which appears only when it is whole.

Each file is an Entry, whose blocks must be read before the next entry is asked for.
"""

import gzip
import io
import json
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from collector.core.refusals import Refusal
from collector.releases.audio import BLOCK
from collector.releases.clips import Clip
from collector.releases.content import Unfit
from qc.audio.wav import LARGEST_BYTES, wav_header


@dataclass(frozen=True)
class Entry:
    """One file of an archive, as a stream of blocks."""

    name: str
    size: int
    blocks: Iterable[bytes]


def wav_entry(name: str, clip: Clip, most_bytes: int = LARGEST_BYTES) -> Entry:
    if (size := clip.frames * clip.audio.width) > most_bytes:
        cause = f"{clip.id} is over {most_bytes / 1e9:.2g} GB, the most for a clip in this layout."
        raise Unfit(f"{cause} Choose shorter clips, such as segments.")
    header, padding = wav_header(clip.frames, clip.rate, clip.audio.width), bytes(size % 2)
    samples = clip.audio.blocks(clip.first, clip.last)
    return Entry(name, len(header) + size + len(padding), chain([header], samples, [padding]))


def text_entry(name: str, text: str) -> Entry:
    data = text.encode()
    return Entry(name, len(data), [data])


def file_entry(name: str, file: IO[bytes]) -> Entry:
    size = file.seek(0, 2)
    file.seek(0)
    return Entry(name, size, iter(lambda: file.read(BLOCK), b""))


def as_json(value: Any) -> str:
    """Return JSON that is one line even to `str.splitlines`, which knows more line breaks."""
    text = json.dumps(value, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text


class Tables(ExitStack):
    """Manifests that grow on disk while the audio streams past. A name in .gz is compressed."""

    def __init__(self) -> None:
        super().__init__()
        self._files: dict[str, IO[bytes]] = {}
        self._zips: dict[str, gzip.GzipFile] = {}

    def write(self, name: str, text: str) -> None:
        if name not in self._files:
            file = self._files[name] = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            if name.endswith(".gz"):
                self._zips[name] = self.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        (self._zips.get(name) or self._files[name]).write(text.encode())

    def line(self, name: str, *fields: object) -> None:
        self.write(name, " ".join(map(str, fields)) + "\n")

    def json_line(self, name: str, value: Any) -> None:
        self.line(name, as_json(value))

    def entries(self) -> Iterator[Entry]:
        """Finish each manifest and yield it as a file."""
        for name, file in self._files.items():
            if name in self._zips:
                self._zips[name].close()
            yield file_entry(name, file)


def require_empty(folder: Path, besides: Path | None = None) -> None:
    """Refuse a path that is a file, or a folder that holds anything but `besides`."""
    if folder.exists() and (not folder.is_dir() or any(p != besides for p in folder.iterdir())):
        raise Refusal("not_empty", f"{folder} is in use. Name a new or an empty folder.")


@contextmanager
def unfinished_folder(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder on the same disk, and remove it unless it is published."""
    # A folder that exists cannot be replaced: it may be a mount, or somebody's current directory.
    home = folder if folder.exists() else folder.parent
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".unfinished", f".{folder.name}-", home) as hidden:
        (partial_folder := Path(hidden, "files")).mkdir()
        yield partial_folder


def publish(partial_folder: Path, folder: Path, last: str) -> None:
    """Move its files into `folder`, ending with the one named `last`."""
    require_empty(folder, besides=partial_folder.parent)
    if not folder.exists():
        partial_folder.rename(folder)
        return
    for path in sorted(partial_folder.iterdir(), key=lambda path: path.name == last):
        path.rename(folder / path.name)


def write_files(entries: Iterable[Entry], folder: Path) -> None:
    made = folder
    for entry in entries:
        path = folder / entry.name
        if path.parent != made:
            (made := path.parent).mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.writelines(entry.blocks)


class Tar(io.RawIOBase):
    """A tar that is made as it is read, so that storage gets it with no copy on the side.

    `tarfile` and `zipfile` would keep a record of every member in memory.
    """

    def __init__(self, entries: Iterable[Entry], top: str, mtime: int) -> None:
        self._blocks = self._packed(entries, top, mtime)
        self._rest = memoryview(b"")
        self.length = 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        # Storages rewind a file before they read it.
        if offset or whence or self.length:
            raise io.UnsupportedOperation("seek")
        return 0

    def readinto(self, buffer: Any) -> int:
        filled = 0
        while filled < len(buffer):
            if not self._rest:
                if (block := next(self._blocks, None)) is None:
                    break
                self._rest = memoryview(block)
            part = self._rest[: len(buffer) - filled]
            buffer[filled : filled + len(part)] = part
            self._rest, filled = self._rest[len(part) :], filled + len(part)
        self.length += filled
        return filled

    @staticmethod
    def _packed(entries: Iterable[Entry], top: str, mtime: int) -> Iterator[bytes]:
        for entry in entries:
            header = tarfile.TarInfo(f"{top}/{entry.name}")
            header.size, header.mtime = entry.size, mtime
            yield header.tobuf()
            yield from entry.blocks
            yield bytes(-entry.size % tarfile.BLOCKSIZE)
        yield bytes(2 * tarfile.BLOCKSIZE)
