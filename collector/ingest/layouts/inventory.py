"""Turns rows into Items, and reports every row and audio file that does not become one.

The rows are read twice, so that a later row can rule out an earlier one without all being kept in
memory. The first pass also gathers one profile for each speaker from all of their rows.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from collector.ingest.items import Item, Person, Problem
from collector.ingest.layouts.channels import LETTERS, Channels, channel_name
from collector.ingest.layouts.folder import Folder, Unusable, is_audio
from collector.ingest.layouts.rows import ANSWERS, SPLITS, LeftOut, Reader, Row, span_of, text_of

_NO_ANSWER = {"", "-", "?", "n/a", "na", "nan", "none", "null", "unknown", "generalised"}
_GENDERS = {
    **dict.fromkeys(["f", "female", "woman", "female_feminine"], "female"),
    **dict.fromkeys(["m", "male", "man", "male_masculine"], "male"),
    **dict.fromkeys(["o", "other", "non-binary", "nonbinary", "intersex", "transgender"], "other"),
    **dict.fromkeys(["u", "undisclosed", "do_not_wish_to_say", "prefer not to say"], ""),
}
_DECADES = {"teens": 1, "twenties": 2, "thirties": 3, "forties": 4, "fourties": 4, "fifties": 5}
_DECADES |= {"sixties": 6, "seventies": 7, "eighties": 8, "nineties": 9}
_YEARS = re.compile(r"(\d\d?)(?:\.\d+|s| ?years?)?(?: ?(?:-|\u2013|to) ?(\d\d))?")
_PROFILE = ("gender", "age", *(column.key for column in ANSWERS))

NAMED_STRAYS = 100


class Inventory:
    """A collection's Items and Problems. Making it is the first pass, iterating the second."""

    def __init__(self, folder: Folder, reader: Reader) -> None:
        self._folder, self._reader, self._profiles = folder, reader, _Profiles()
        self._strays = set(filter(is_audio, folder.files))
        self._channels = Channels(folder)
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
        """Note a row's file and profile, and whether it repeats or contradicts an earlier row."""
        name = self._folder.find(row["file"], row.base)
        self._strays.discard(name)
        span = span_of(row)
        content = hash((name, span, text_of(row), row["speaker_id"], row["channel"]))
        self._profiles.add(row)
        self._channels.add(row, name)
        if span:
            self._in_parts.add(name)
        for mark in _unique_keys(row, name):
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
        yield from self._profiles.problems()
        for name, cause in sorted(self._folder.refused.items()):
            yield Problem(name, f"it {cause}")
        for name in sorted(self._strays)[:NAMED_STRAYS]:
            yield Problem(name, "no usable row names this audio")
        if (more := len(self._strays) - NAMED_STRAYS) > 0:
            yield Problem(self._folder.root.name, f"no usable row names {more:,} more audio files")

    def _item(self, row: Row, taken: set[int]) -> Item:
        name = self._folder.find(row["file"], row.base)
        span, (text, state) = span_of(row), text_of(row)
        for mark, what in _unique_keys(row, name).items():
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
        channel = self._channels.of(row, name, has_span=bool(span))
        part += "" if channel is None else f"#{LETTERS[channel]}"
        item = Item(
            key=name + part if row.is_keyed_by_file else row["id"] or name + part,
            path=self._folder.path(name),
            span=span,
            channel=channel,
            speaker=self._profiles.speaker_of(row),
            text=text,
            text_state=state,
            language=row["language"] if _is_answer(row["language"]) else "",
            split=SPLITS.get(row["split"].lower(), ""),
            domain=row["domain"],
            captions=row["captions"] if row["captions"] in ("manual", "automatic") else "",
        )
        return row.complete(item) if row.complete else item


def _unique_keys(row: Row, name: str) -> dict[int, str]:
    """Return what no two rows may share, as hashes since there can be a million rows.

    Each hash maps to the words that name it in a Problem.
    """
    marks = {hash(row["id"]): f"the id {row['id']}"} if row["id"] else {}
    return marks | {hash((name, span_of(row), channel_name(row["channel"]))): name}


class _Profiles:
    """Each speaker's profile, gathered from all of their rows."""

    def __init__(self) -> None:
        # For each speaker and question: each answer, and the first row that gave it.
        self._answers: dict[str, dict[str, dict[str, str]]] = {}
        self._unread: dict[tuple[str, str], str] = {}

    def add(self, row: Row) -> None:
        """Record the row's answers under its speaker."""
        written = {key: row[key] for key in _PROFILE if key in row.cells} | row.answers
        for key, text in written.items():
            if not _is_answer(text):
                continue
            if not _is_answer(row["speaker_id"]):
                self._unread.setdefault((key, "has no speaker to belong to"), row.where)
            elif (value := _parse_answer(key, text)) is None:
                wanted = "female, male or other" if key == "gender" else "within one decade"
                self._unread.setdefault((key, f'"{text}" is not {wanted}'), row.where)
            elif value:
                given = self._answers.setdefault(row["speaker_id"], {}).setdefault(key, {})
                if value.casefold() not in map(str.casefold, given):
                    given[value] = row.where

    def speaker_of(self, row: Row) -> Person | None:
        """Return the row's speaker, with only the answers on which all their rows agree."""
        key = row["speaker_id"]
        if not _is_answer(key):
            return None
        answers = self._answers.get(key, {})
        agreed = {
            question: next(iter(given)) for question, given in answers.items() if len(given) == 1
        }
        return Person(key, agreed.pop("gender", "undisclosed"), agreed.pop("age", ""), agreed)

    def problems(self) -> Iterator[Problem]:
        """Yield the unreadable and conflicting answers, by row: a speaker's id can be a name."""
        for (key, fault), where in self._unread.items():
            yield Problem(where, f"the {key} {fault}, so it is left empty wherever that is so")
        for answers in self._answers.values():
            for key, given in answers.items():
                if len(given) > 1:
                    (first, there), (second, here), *_ = given.items()
                    yield Problem(
                        here,
                        f'its speaker\'s {key} is "{second}" here but "{first}" in {there}, '
                        "so their recordings come in with it left empty",
                    )


def _is_answer(written: str) -> bool:
    return written.casefold() not in _NO_ANSWER


def _parse_answer(key: str, text: str) -> str | None:
    """Return the answer as it is stored, or None for a gender or an age that cannot be read."""
    if key == "gender":
        return _GENDERS.get(text.casefold())
    if key != "age":
        return text
    decade = _DECADES.get(text.casefold())
    if years := _YEARS.fullmatch(text.casefold()):
        decades = {int(age) // 10 for age in years.groups() if age}
        decade = decades.pop() if len(decades) == 1 else None
    return None if decade is None else f"{decade * 10}-{decade * 10 + 9}"
