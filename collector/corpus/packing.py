"""Turns a stream of entries into a folder or a tar, which appears only when it is whole."""

import io
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from collector.corpus.entries import Entry
from collector.refusals import Refusal


def require_empty(folder: Path, besides: Path | None = None) -> None:
    if folder.exists() and (not folder.is_dir() or any(p != besides for p in folder.iterdir())):
        raise Refusal("not_empty", f"{folder} is in use. Name a new or an empty folder.")


@contextmanager
def unfinished_folder(folder: Path) -> Iterator[Path]:
    """A hidden draft on the same disk, removed on the way out unless it has been published."""
    # A folder that exists cannot be replaced: it may be a mount, or somebody's current directory.
    home = folder if folder.exists() else folder.parent
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".unfinished", f".{folder.name}-", home) as hidden:
        (draft := Path(hidden, "files")).mkdir()
        yield draft


def publish(draft: Path, folder: Path, last: str) -> None:
    require_empty(folder, besides=draft.parent)
    if not folder.exists():
        draft.rename(folder)
        return
    for path in sorted(draft.iterdir(), key=lambda path: path.name == last):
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
    """Made as it is read, so storage gets it with no copy on the side.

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
