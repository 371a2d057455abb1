"""Turns rows into Items, and accounts for every row and audio file that does not become one.

The rows are read twice, so that a row can be doubted because of a later one with none kept.
"""

from collections.abc import Iterator
from contextlib import suppress

from collector.workflows.ingest.items import Item, Problem
from collector.workflows.ingest.layouts.folder import Folder, Unusable, is_audio
from collector.workflows.ingest.layouts.people import People
from collector.workflows.ingest.layouts.rows import SPLITS, LeftOut, Reader, Row, span_of, text_of

NAMED_STRAYS = 100


class Account:
    def __init__(self, folder: Folder, reader: Reader) -> None:
        self._folder, self._reader, self._people = folder, reader, People()
        self._strays = set(filter(is_audio, folder.files))
        self._in_parts: set[str] = set()
        self._repeated: dict[int, bool] = {}  # Whether the rows that share a mark agree.
        seen: dict[int, int] = {}
        for row in reader():
            with suppress(Unusable):
                if isinstance(row, LeftOut):
                    self._strays.discard(folder.find(row.audio, row.base))
                elif isinstance(row, Row):
                    self._survey(row, seen)

    def _survey(self, row: Row, seen: dict[int, int]) -> None:
        name = self._folder.find(row["file"], row.base)
        self._strays.discard(name)
        span = span_of(row)
        content = hash((name, span, text_of(row), row["speaker_id"]))
        self._people.hear(row)
        if span:
            self._in_parts.add(name)
        for mark in _marks(row, name):
            if mark in seen:
                self._repeated[mark] = self._repeated.get(mark, True) and seen[mark] == content
            seen[mark] = content

    def __iter__(self) -> Iterator[Item | Problem]:
        taken: set[int] = set()
        for row in self._reader():
            if isinstance(row, Row):
                try:
                    yield self._item(row, taken)
                except Unusable as fault:
                    yield Problem(row.where, str(fault))
            elif isinstance(row, Problem):
                yield row
        yield from self._people.problems()
        for name, cause in sorted(self._folder.refused.items()):
            yield Problem(name, f"it {cause}")
        for name in sorted(self._strays)[:NAMED_STRAYS]:
            yield Problem(name, "no usable row names this audio")
        if (more := len(self._strays) - NAMED_STRAYS) > 0:
            yield Problem(self._folder.root.name, f"no usable row names {more:,} more audio files")

    def _item(self, row: Row, taken: set[int]) -> Item:
        name = self._folder.find(row["file"], row.base)
        span, (text, state) = span_of(row), text_of(row)
        for mark, what in _marks(row, name).items():
            if mark in self._repeated:
                if not self._repeated[mark]:
                    raise Unusable(f"{what} is in several rows that disagree, so none is used")
                if mark in taken:
                    raise Unusable(f"{what} repeats an earlier row")
                taken.add(mark)
        if not span and name in self._in_parts:  # The first part's offset is often left out.
            row.cells["start"] = "0"
            span = span_of(row)
        part = f"#{span[0]!r}-{span[1] or ''}" if span else ""
        item = Item(
            key=name + part if row.is_keyed_by_file else row["id"] or name + part,
            path=self._folder.path(name),
            span=span,
            speaker=self._people.speaker_of(row),
            text=text,
            text_state=state,
            split=SPLITS.get(row["split"].lower(), ""),
            domain=row["domain"],
            captions=row["captions"] if row["captions"] in ("manual", "automatic") else "",
        )
        return row.complete(item) if row.complete else item


def _marks(row: Row, name: str) -> dict[int, str]:
    """What no two rows may share. Hashes, since there can be a million rows."""
    marks = {hash(row["id"]): f"the id {row['id']}"} if row["id"] else {}
    return marks | {hash((name, span_of(row))): name}
