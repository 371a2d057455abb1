"""Works out which channel of its file a row means.

Collections count channels from 0 or from 1, and many name the side that a mono file came from. So
that needs all the rows, and the files' headers.
"""

import re
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from collector.core.parallel import in_processes
from collector.ingest.layouts.folder import Folder, Unusable
from collector.ingest.layouts.rows import Row
from collector.ingest.scratch import DiskDict
from qc.audio.decode import Refused, form_of

LETTERS = "ABCDEFGHIJKLMNOP"
_SIDES = {"LEFT": "A", "L": "A", "RIGHT": "B", "R": "B"}
_NAME = re.compile(r"(?:CH(?:ANNEL)?[ _-]?)?(?:0?(\d\d?)(?:\.0)?|([A-P]|LEFT|RIGHT|R))")
_ALL = ("mix", "mixed", "both", "all", "mono", "stereo")
FILES_A_BATCH = 200


def channel_name(written: str) -> str:
    """Return a channel's number as written, or its letter. Return "" for anything else."""
    found = _NAME.fullmatch(written.strip().upper())
    return (found[1] or _SIDES.get(found[2], found[2])) if found else ""


def is_of_audio(written: str) -> bool:
    """Return whether a cell names one or all of a file's channels, and not a video's channel."""
    return bool(channel_name(written)) or written.lower() in _ALL


class Channels:
    """The channels that a collection's rows name. Add every row before asking about any."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._named = DiskDict[set[str]]()  # By file.
        self._numbers: set[int] = set()

    def add(self, row: Row, file: str) -> None:
        if name := channel_name(row["channel"]):
            self._named[file] = self._named.get(file, set()) | {name}
            if name.isdecimal():
                self._numbers.add(int(name))

    def of(self, row: Row, file: str, *, has_span: bool) -> int | None:
        """Return the row's channel, counted from 0, or None for all of its file."""
        if "channel" not in row.cells or not (count := self._counts.get(file)):
            return None
        name = channel_name(written := row["channel"])
        if count > 1 and not is_of_audio(written):  # Other rows name this file's channels.
            raise Unusable(f'its channel "{written}" is not a letter, a number or "mix"')
        if not name:
            return None
        if count == 1:
            if len(self._named[file]) > 1 and not has_span:
                raise Unusable(f"{file} has one channel, but its rows name several")
            return None
        if not name.isdecimal():
            channel = LETTERS.index(name)
        elif self._numbers == {1}:
            raise Unusable("its channel 1 could be the first or the second. Write A or B")
        else:
            channel = int(name) - (0 not in self._numbers)
        if channel >= min(count, len(LETTERS)):
            counted = ", counted from 0" if name.isdecimal() and 0 in self._numbers else ""
            raise Unusable(f"{file} has {count} channels{counted}, so none is channel {name}")
        return channel

    @cached_property
    def _counts(self) -> DiskDict[int]:
        """Each file's channels, counted in another process since a file can crash the decoder."""
        files = ((name, self._folder.root / name) for name in self._named)
        batches = iter(lambda: list(islice(files, FILES_A_BATCH)), [])
        with in_processes(_count_channels, batches, 1, lambda _file: []) as counted:
            return DiskDict(chain.from_iterable(counted))


def _count_channels(files: list[tuple[str, Path]]) -> list[tuple[str, int]]:
    counts = []
    for name, path in files:
        with suppress(Refused, OSError):  # Decoding it will name the cause.
            counts.append((name, form_of(path).channels))
    return counts
