"""Lists a collection's files once and looks names up there, so that none can lead elsewhere."""

import gzip
import os
import posixpath
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import translate
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from collector.ingest.scratch import DiskDict, DiskGroups, DiskSet
from qc.audio.suffixes import AUDIO_SUFFIXES
from qc.files import InputError
from qc.files.sheets import MAX_BYTES, Workbook

MAX_LINE = 16_000_000
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/")


class Unusable(Exception):
    """A row that cannot be used. The message becomes a Problem's cause."""


class Folder:
    """A collection's files, named by their paths below its root."""

    def __init__(self, path: Path, asked: Collection[str] = ()) -> None:
        self.asked = asked  # The campaign's questions, whose columns are read too.
        if not (path.is_dir() or path.is_file()):
            raise InputError(f"{path} is not a folder, a sheet or a manifest.")
        self.chosen = "" if path.is_dir() else path.name  # The one table that was asked for.
        self.root = (path.parent if self.chosen else path).resolve()
        self.files, self.refused = DiskSet(), DiskDict[str]()
        self._scan("")
        if self.chosen and self.chosen not in self.files:
            raise InputError(f"{path} {self.refused.get(self.chosen, 'is a hidden file')}.")
        self.others = DiskSet(name for name in self.files if not is_audio(name))
        self._read = DiskSet()
        self._workbooks: dict[str, Workbook] = {}

    def _scan(self, prefix: str) -> None:
        try:
            entries = os.scandir(self.root / prefix)
        except OSError as error:
            self.refused[prefix or "."] = f"cannot be opened ({error.strerror})"
            return
        with entries:
            for entry in entries:
                name = prefix + entry.name
                if entry.name.startswith((".", "~$", "__MACOSX")):
                    continue
                if entry.is_symlink():
                    target = Path(os.path.realpath(entry.path))
                    if not target.is_relative_to(self.root):
                        self.refused[name] = "is a link that leads out of the folder"
                    elif target.is_file():
                        self.files.add(name)
                elif entry.is_dir():
                    self._scan(f"{name}/")
                elif entry.is_file():
                    self.files.add(name)
                else:
                    self.refused[name] = "is not an ordinary file"

    def audio(self) -> Iterator[str]:
        return filter(is_audio, self.files)

    def named(self, *patterns: str) -> Iterator[str]:
        """Yield the tables at any depth that fit a pattern; only the chosen one, if any."""
        fits = re.compile("|".join(map(translate, patterns)), re.IGNORECASE).match
        names = [self.chosen] if self.chosen else self.others
        return (name for name in names if fits(posixpath.basename(name)))

    def mark_read(self, name: str) -> None:
        """Note that a file needs no mention among those that were not read."""
        self._read.add(name)

    def unread(self) -> Iterator[str]:
        return (name for name in self.others if name not in self._read)

    def finds(self, written: str, base: str) -> str:
        """Return the audio file that `find` would, or else ""."""
        with suppress(Unusable):
            return name if is_audio(name := self.find(written, base)) else ""
        return ""

    def find(self, written: str, base: str) -> str:
        """Return the file that a table in the subfolder `base` means, or raise Unusable."""
        if not written:
            raise Unusable("it names no audio file")
        if _ADDRESS.match(written):
            raise Unusable(f"{written} is an address, and nothing is fetched")
        name = posixpath.normpath(written.replace("\\", "/"))
        if name.startswith(f"{self.root}/"):
            name, base = name.removeprefix(f"{self.root}/"), ""
        near = posixpath.normpath(posixpath.join(base, name))
        for each in (near, name):
            if each in self.files:
                return each
            if each in self.refused:
                raise Unusable(f"{written} {self.refused[each]}")
        found = [] if near.startswith("../") else self._match_by_tail(name, base)
        if len(found) == 1:
            return found[0]
        if found:
            raise Unusable(f"{written} could be {' or '.join(sorted(found)[:3])}")
        if near.startswith("../") or _ABSOLUTE.match(name):
            raise Unusable(
                f"{written} is outside the folder. Give a folder that holds the audio too, "
                "or make the path relative to it"
            )
        raise Unusable(f"{written} is missing")

    def _match_by_tail(self, name: str, base: str) -> list[str]:
        """Return the audio files whose path ends with `name`, or is the end of it.

        This finds a bare name, or a path from another machine.
        """
        wanted = f"/{_fold_name(name)}"
        last = posixpath.basename(wanted)
        found, own = [], _fold_name(self.root.name)
        for each in self.audio_by_stem[posixpath.splitext(last)[0] if is_audio(last) else last]:
            held = f"/{_fold_name(each)}"
            held = held if is_audio(last) else posixpath.splitext(held)[0]
            # spk2/1.wav is not our 1.wav, unless this folder is spk2.
            is_longer = wanted.endswith(held if _ABSOLUTE.match(name) else f"/{own}{held}")
            if held.endswith(wanted) or is_longer:
                found.append(each)
        return [each for each in found if each.startswith(f"{base}/")] or found

    @cached_property
    def audio_by_stem(self) -> DiskGroups[str]:
        return DiskGroups((stem_of(name), name) for name in self.audio())

    def path(self, name: str) -> Path:
        if name not in self.files:
            raise InputError(f"{name} {self.refused.get(name, 'is missing')}.")
        return self.root / name

    def data(self, name: str) -> bytes:
        try:
            with self.path(name).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}.") from None
        if len(data) > MAX_BYTES:
            raise InputError(f"{name} is larger than {MAX_BYTES // 10**6} MB.")
        return data

    def workbook(self, name: str) -> Workbook:
        """Return a workbook. The last one is kept, since it is slow to parse."""
        if name not in self._workbooks:
            self._workbooks = {name: Workbook(name, self.data(name))}
        return self._workbooks[name]

    def lines(self, name: str) -> Iterator[tuple[str, str]]:
        """Yield where each filled line is, and its text. At its end, the file counts as read."""
        for number, line in enumerate(self.raw_lines(name), 1):
            if line.strip():
                yield f"{name}, line {number}", line.rstrip("\r\n")
        self.mark_read(name)

    def first_lines(self, name: str, count: int) -> list[str]:
        return [it.rstrip("\r\n") for it in islice(filter(str.strip, self.raw_lines(name)), count)]

    def raw_lines(self, name: str) -> Iterator[str]:
        """Yield every line with its ending, with one in memory at a time."""
        opener = gzip.open if name.endswith(".gz") else open
        try:
            with opener(self.path(name), "rt", encoding="utf-8", newline="") as file:
                for number, line in enumerate(iter(partial(file.readline, MAX_LINE), ""), 1):
                    if len(line) == MAX_LINE:
                        raise InputError(f"{name} has a line of over {MAX_LINE:,} characters.")
                    if "\0" in line:
                        raise InputError(f"{name}, line {number} holds a NUL. Save it as UTF-8.")
                    # Files that were joined with `cat` have several byte order marks.
                    yield line.lstrip("\ufeff")
        except UnicodeError:
            advice = 'Save it again as UTF-8, which a spreadsheet calls "CSV UTF-8".'
            raise InputError(f"{name} is not UTF-8 text. {advice}") from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name} cannot be read: {error}.") from None


def is_audio(name: str) -> bool:
    return posixpath.splitext(name)[1].lower() in AUDIO_SUFFIXES


def stem_of(name: str) -> str:
    return _fold_name(posixpath.splitext(posixpath.basename(name))[0])


def audio_stem(name: str) -> str:
    """Return the stem of the audio that a file such as a.txt or a.wav.txt is named after."""
    shorter = posixpath.splitext(name)[0]
    return stem_of(shorter if is_audio(shorter) else name)


def _fold_name(name: str) -> str:
    """Fold letter case and Unicode form, which macOS and Windows ignore in a file's name."""
    return unicodedata.normalize("NFC", name).casefold()
