"""Keeps files in the data folder. A saved file is whole and on the disk, or it is not there."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage

from collector.core.storage.base import CHUNK, Store, Stored

PARTIAL = ".draft-"


class FolderStorage(Store, FileSystemStorage):
    def chunks(self, name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        with Path(self.path(name)).open("rb") as file:
            file.seek(start)
            stop = os.fstat(file.fileno()).st_size if stop is None else stop
            for position in range(start, stop, CHUNK):
                yield file.read(min(CHUNK, stop - position))

    def walk(self, folder: str = "") -> Iterator[Stored]:
        with suppress(FileNotFoundError), os.scandir(self.path(folder)) as entries:
            for entry in entries:
                name = f"{folder}/{entry.name}".lstrip("/")
                with suppress(FileNotFoundError):  # Erased since the folder was opened.
                    if entry.is_dir():
                        yield from self.walk(name)
                    else:
                        facts = entry.stat()
                        yield Stored(
                            name, facts.st_size, datetime.fromtimestamp(facts.st_mtime, UTC)
                        )

    def _save(self, name: str, content: IO[Any]) -> str:
        path = Path(self.path(name))
        _make_folder(path.parent)
        handle, partial = tempfile.mkstemp(dir=path.parent, prefix=_partial_prefix(path))
        try:
            with os.fdopen(handle, "wb") as file:
                content.seek(0)
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(handle)
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
        _sync_folder(path.parent)
        return name

    def delete(self, name: str) -> None:
        super().delete(name)
        path = Path(self.path(name))
        for partial in path.parent.glob(f"{_partial_prefix(path)}*"):
            partial.unlink(missing_ok=True)


def _partial_prefix(path: Path) -> str:
    """Return how the names of a file's half-written copies start."""
    return f"{PARTIAL}{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}-"


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    """Flush a folder, since only then does a new name in it survive a power cut."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
