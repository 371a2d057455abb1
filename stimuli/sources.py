"""Lists the files of a folder or zip. Nothing is unpacked to disk, and nothing outside is read."""

import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from qc.files import InputError
from qc.files.text import UNPRINTABLE
from qc.files.zips import open_zip
from stimuli.report import Problem

MAX_FILES = 200_000
MAX_FILE_BYTES = 64_000_000
MAX_EXPANSION = 100
_DAMAGE = (OSError, EOFError, ValueError, NotImplementedError, zipfile.BadZipFile, zlib.error)
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class SourceFile:
    """A file in a folder or zip, which is opened only when it is read."""

    path: str  # Within the source, with forward slashes.
    size: int
    opener: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: Path, shown_as: str | None = None) -> "SourceFile":
        return cls(shown_as or path.name, path.stat().st_size, partial(_open_binary, path))

    @property
    def name(self) -> str:
        return unicodedata.normalize("NFC", self.path.rpartition("/")[2])

    @property
    def suffix(self) -> str:
        _, dot, extension = self.path.rpartition("/")[2].rpartition(".")
        return f".{extension.lower()}" if dot else ""

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise InputError(f"{self.path} is larger than {MAX_FILE_BYTES // 10**6} MB.")
        try:
            with self.opener() as file:
                return file.read(self.size + 1)  # Bounded, as a zip can lie about sizes.
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or "the zip is damaged there"
            raise InputError(f"{self.path} cannot be read: {cause}.") from error


@contextmanager
def open_source(source: Path, problems: list[Problem]) -> Iterator[list[SourceFile]]:
    """Yield the source's files in order of path. They are readable until the block ends."""
    if source.is_dir():
        yield _checked_files(source, _folder_files(source.resolve(), problems), problems)
        return
    with ExitStack() as opened:
        try:
            # A zip also lists its folders, and one from a Mac has a hidden twin of each file.
            file = opened.enter_context(source.open("rb"))
            archive = open_zip(file, 2 * MAX_FILES, _too_many_message(source))
        except _DAMAGE as error:
            raise InputError(f"{source.name} is not a readable zip. Is it complete?") from error
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max(MAX_FILE_BYTES, MAX_EXPANSION * source.stat().st_size):
            raise InputError(f"{source.name} unpacks to over {MAX_EXPANSION} times its size.")
        yield _checked_files(source, _zip_files(archive, problems), problems)


def _folder_files(root: Path, problems: list[Problem]) -> Iterator[SourceFile]:
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            entries = [entry for entry in os.scandir(root / folder) if not _is_clutter(entry.name)]
        except OSError as error:
            problems.append(Problem(folder or root.name, f"cannot be read: {error.strerror}"))
            continue
        for entry in entries:
            path = folder + entry.name
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{path}/")
            elif entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(root):
                problems.append(Problem(path, "it links to something outside the folder"))
            elif os.path.isfile(entry):  # noqa: PTH113 (a Path each doubles the time to list)
                yield SourceFile(path, entry.stat().st_size, partial(_open_binary, entry.path))
            elif not os.path.isdir(entry):  # noqa: PTH112
                problems.append(Problem(path, "it is not an ordinary file"))


def _zip_files(archive: zipfile.ZipFile, problems: list[Problem]) -> Iterator[SourceFile]:
    for member in archive.infolist():
        path = member.filename.replace("\\", "/")
        parts = [part for part in path.split("/") if part != "."]
        if path.startswith("/") or path[1:3] == ":/" or ".." in parts:
            problems.append(Problem(path, "its path leads outside the zip"))
        elif path.endswith("/") or any(map(_is_clutter, parts)):
            continue
        elif stat.S_ISLNK(member.external_attr >> 16):
            problems.append(Problem(path, "it is a link, not a file"))
        elif member.flag_bits & 1:
            problems.append(Problem(path, "it is locked with a password"))
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile puts no bound on what a piece of bzip2 or LZMA expands to.
            problems.append(Problem(path, "zip it again with ordinary (deflate) compression"))
        else:
            yield SourceFile("/".join(parts), member.file_size, partial(archive.open, member))


def _checked_files(
    source: Path, found: Iterator[SourceFile], problems: list[Problem]
) -> list[SourceFile]:
    """Sort the files, leave out those with unusable names, and refuse too many."""
    files = []
    for count, file in enumerate(found, 1):
        if count > MAX_FILES:
            raise InputError(_too_many_message(source))
        if UNPRINTABLE.search(file.path) or len(file.name) > 255:
            problems.append(Problem(ascii(file.path), "its name is unprintable or too long"))
        else:
            files.append(file)
    return sorted(files, key=lambda file: file.path)


def _too_many_message(source: Path) -> str:
    return f"{source.name} holds more than {MAX_FILES:,} files."


def _open_binary(path: Path | str) -> IO[bytes]:
    return Path(path).open("rb")


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER
