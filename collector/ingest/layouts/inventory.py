"""Turns rows into Items, and reports every row, file and column that does not become part of one.

The rows are read twice, so that a later row can rule out an earlier one without all being kept in
memory. The first pass also gathers one profile for each speaker from all of their rows.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from collector.ingest.items import Item, NotRead, Problem
from collector.ingest.layouts import speaker_tables
from collector.ingest.layouts.beside import TextBeside
from collector.ingest.layouts.channels import LETTERS, Channels, channel_name, is_of_audio
from collector.ingest.layouts.folder import Folder, Unusable
from collector.ingest.layouts.people import People
from collector.ingest.layouts.rows import (
    LeftOut,
    Reader,
    Row,
    Span,
    is_answer,
    span_of,
    split_in,
    text_of,
)
from collector.ingest.scratch import DiskDict, DiskList, DiskSet

NAMED_STRAYS, NAMED_PLACES = 100, 3
CAPTION_KINDS = ("manual", "automatic")
# Files that hold no transcript, so that nobody need hear that they were not read.
_NO_TEXT = re.compile(
    r"(readme|licen[cs]e|copying)(\.\w+)?|.*\.(jpe?g|png|gif|webp|bmp|svg|ico)|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
# Such as A or "Speaker 1", which may be another person in each file.
_LABEL = re.compile(r"[a-z]|\d|(s|sp|spk|speaker|tier)[ _-]?(0?\d|(?<=[ _-])[a-z])", re.IGNORECASE)


class Inventory:
    """A collection's Items and Problems. Making it is the first pass, iterating the second."""

    def __init__(self, folder: Folder, reader: Reader) -> None:
        self._folder, self._reader, self._beside = folder, reader, TextBeside(folder)
        self._people, self._channels = People(), Channels(folder)
        self._named, self._in_parts = DiskSet(), DiskSet()  # Audio files.
        self._repeated = DiskDict[bool]()  # Whether the rows that share a mark agree.
        self._of_speakers = DiskList[Problem]()  # What is wrong with the tables of speakers.
        self._listed = DiskSet()  # The speakers in those tables.
        for row in speaker_tables.rows(folder):
            if isinstance(row, Problem):
                self._of_speakers.append(row)
            else:
                self._people.add(row)
                self._listed.add(row["speaker_id"])
        seen = DiskDict[int]()
        for each in self._rows():
            with suppress(Unusable):
                if isinstance(each, LeftOut):
                    self._named.add(folder.find(each.audio, each.base))
                elif isinstance(each, Row):
                    self._survey(each, seen)

    def _rows(self) -> Iterator[Row | LeftOut | Problem]:
        for row in self._beside.added_to(self._reader()):
            if isinstance(row, Row) and (not row["speaker_id"] or self._has_bare_label(row)):
                listed = self._listed_in_path(row["file"]) if self._listed else ""
                row.cells["speaker_id"] = listed or row["speaker_id"]
            yield row

    def _has_bare_label(self, row: Row) -> bool:
        """Return whether the row's speaker is only a label of its timed text."""
        key = row["speaker_id"]
        is_label = row.pieces and row.pieces[0][3:] == [key] and _LABEL.fullmatch(key)
        return bool(is_label) and key not in self._listed

    def _listed_in_path(self, written: str) -> str:
        """Return the one listed speaker whom a file, or a folder above it, is named after."""
        parts = {it for it in posixpath.splitext(written)[0].split("/") if it in self._listed}
        return parts.pop() if len(parts) == 1 else ""

    def _survey(self, row: Row, seen: DiskDict[int]) -> None:
        """Note a row's file and profile, and whether it repeats or contradicts an earlier row."""
        name = self._folder.find(row["file"], row.base)
        self._named.add(name)
        span, audio = span_of(row), row["id"] if row.embedded else name
        content = hash((audio, span, text_of(row), row["speaker_id"], row["channel"]))
        self._people.add(row)
        self._channels.add(row, name)
        if span:
            self._in_parts.add(name)
        for mark in _unique_keys(row, name, span):
            if (earlier := seen.get(mark)) is None:
                seen[mark] = content
            else:
                self._repeated[mark] = self._repeated.get(mark, True) and earlier == content

    def __iter__(self) -> Iterator[Item | Problem]:
        # Thousands of files can have the same note, so each note is given once, at the end.
        notes = DiskDict[tuple[int, list[str]]]()
        for found in self._findings():
            if isinstance(found, NotRead):
                count, places = notes.get(found.cause, (0, []))
                notes[found.cause] = count + 1, [*places, found.where][:NAMED_PLACES]
            else:
                yield found
            if isinstance(found, Problem):
                self._folder.mark_read(found.where)  # If that is a file, it is now reported.
        for cause, (count, places) in notes.items():
            more = f" and {count - len(places):,} more" if count > len(places) else ""
            yield NotRead(", ".join(places) + more, cause)

    def _findings(self) -> Iterator[Item | Problem]:
        taken, unlisted, has_list = DiskSet(), DiskDict[str](), bool(self._listed)
        labels = Counter[str]()
        for row in self._rows():
            if isinstance(row, Row):
                try:
                    yield self._item(row, taken)
                except Unusable as fault:
                    yield Problem(row.where, str(fault))
                yield from _unknown_values(row)
                if self._has_bare_label(row):
                    labels[row["speaker_id"]] += 1
                if has_list and row["speaker_id"] not in self._listed:
                    unlisted.setdefault(row["speaker_id"], row.where)
            elif isinstance(row, Problem):
                yield row
        for label, count in labels.items():
            if count > 1:
                advice = 'If not, add a table with the columns "file" and "speaker"'
                yield Problem(f"{count:,} recordings", f'"{label}" is one person in all. {advice}')
        yield from self._of_speakers
        for where in islice(unlisted.values(), 1):
            cause = f"no table of speakers lists its speaker ({len(unlisted):,} such in all)"
            yield Problem(where, cause)
        yield from self._people.problems()
        yield from self._files_left_over()

    def _files_left_over(self) -> Iterator[Problem]:
        folder = self._folder
        for name, cause in folder.refused.items():
            yield Problem(name, f"it {cause}")
        strays = (name for name in folder.audio() if name not in self._named)
        for name in islice(strays, NAMED_STRAYS):
            yield Problem(name, "no usable row names this audio")
        if more := sum(1 for _name in strays):
            yield Problem(folder.root.name, f"no usable row names {more:,} more audio files")
        for name in folder.unread():
            if not _NO_TEXT.fullmatch(posixpath.basename(name)):
                suffix = posixpath.splitext(name)[1].lower()
                yield NotRead(name, f"the whole {suffix} file" if suffix else "the whole file")

    def _item(self, row: Row, taken: DiskSet) -> Item:
        name = self._folder.find(row["file"], row.base)
        span, (text, state) = span_of(row), text_of(row)
        for mark, what in _unique_keys(row, name, span).items():
            if (do_agree := self._repeated.get(mark)) is False:
                raise Unusable(f"{what} is in several rows that disagree, so none is used")
            if do_agree and not taken.add(mark):
                raise Unusable(f"{what} repeats an earlier row")
        if not span and name in self._in_parts:  # The first part's offset is often left out.
            row.cells["start"] = "0"
            span = span_of(row)
        part = f"#{span[0]!r}-{span[1] or ''}" if span else ""
        channel = self._channels.of(row, name, has_span=bool(span))
        part += "" if channel is None else f"#{LETTERS[channel]}"
        item = Item(
            key=name + part if row.is_keyed_by_file else row["id"] or name + part,
            path=self._folder.root / name,
            embedded=row.embedded,
            span=span,
            channel=channel,
            speaker=self._people.speaker_of(row),
            text=text,
            standard_text=(row["transcript"] and row["standard_text"]) or None,
            text_state=state,
            pieces=row.pieces,
            turns=[[start, end, *label] for start, end, _text, *label in row.pieces if label],
            language=row["language"] if is_answer(row["language"]) else "",
            split=split_in(row["split"]),
            domain=row["domain"],
            captions=row["captions"] if row["captions"] in CAPTION_KINDS else "",
            video_channel=_video_channel(row),
        )
        return row.complete(item) if row.complete else item


def _unique_keys(row: Row, name: str, span: Span | None) -> dict[str, str]:
    """Return what no two rows may share, each with the words that name it in a Problem."""
    marks = {f"id\0{row['id']}": f"the id {row['id']}"} if row["id"] else {}
    if row.embedded:
        return marks
    return marks | {f"{name}\0{span}\0{channel_name(row['channel'])}": name}


def _video_channel(row: Row) -> str:
    """Tables of calls and of videos both have a "channel", but a video's is a name."""
    is_name = is_answer(row["channel"]) and not is_of_audio(row["channel"])
    return row["video_channel"] or (row["channel"] if is_name else "")


def _unknown_values(row: Row) -> Iterable[NotRead]:
    if is_answer(row["split"]) and not split_in(row["split"]):
        yield NotRead(row.where, "a split that is not train, dev or test")
    if is_answer(row["captions"]) and row["captions"] not in CAPTION_KINDS:
        yield NotRead(row.where, 'the column "captions", where it is not manual or automatic')
