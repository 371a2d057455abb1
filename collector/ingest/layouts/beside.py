"""Gives audio that has no text in a table the text that lies beside it.

That is a .txt, .lab, TextGrid or ELAN file of the same name, or its lines in an STM file.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from collector.ingest.items import NotRead, Problem
from collector.ingest.layouts.channels import channel_name
from collector.ingest.layouts.folder import Folder, Unusable, audio_stem, stem_of
from collector.ingest.layouts.rows import LeftOut, Row, span_of
from collector.ingest.scratch import DiskGroups, DiskSet
from qc.captions import tiers
from qc.files import InputError
from qc.scoring.formats import STM, STM_FORM, STM_IGNORED, Unreadable

PLAIN = (".txt", ".lab")
TIERS = {".textgrid": tiers.read_textgrid, ".eaf": tiers.read_elan}
SUFFIXES = (*PLAIN, *TIERS)  # Of several, the first is read.
_TIMIT_SPAN = re.compile(r"^0 [1-9]\d{3,} (?=\S)")  # The first and the last sample.
_NOBODY = ("inter_segment_gap", "excluded_region")


class _Said(NamedTuple):
    start_s: float
    end_s: float
    text: str
    speaker: str
    channel: str = ""
    gender: str = ""


class TextBeside:
    """The files of text in a folder, by the audio that they belong to."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._given_stm = DiskSet()

    def added_to(
        self, rows: Iterable[Row | LeftOut | Problem]
    ) -> Iterator[Row | LeftOut | Problem]:
        """Yield the rows with their text. Audio whose text cannot be read waits for a later run."""
        for row in rows:
            if not (isinstance(row, Row) and (audio := self._wanting_text(row))):
                yield row
                continue
            name = self._file_for(audio)
            lines = [] if name else [said for _audio, said in self._stm[audio]]
            try:
                yield from list(self._from_file(row, name) if name else _from_stm(row, lines))
            except (InputError, Unreadable) as error:
                yield from (LeftOut(audio, ""), Problem(audio, str(error)))
            if lines:
                self._given_stm.add(audio)
        if "_stm" in vars(self):  # If not, no audio wanted it, and it counts as unread.
            yield from self._unused_stm()

    def _wanting_text(self, row: Row) -> str:
        """Return the row's audio file if the row is all of it and has no text, or else ""."""
        given = ("transcript", "standard_text", "text_state", "channel", "start", "start_ms")
        if row.embedded or any(row[key] for key in (*given, "end", "end_ms")):
            return ""
        return self._folder.finds(row["file"], row.base)

    def _from_file(self, row: Row, name: str) -> Iterator[Row | Problem]:
        self._folder.mark_read(name)
        if name.lower().endswith(PLAIN):
            text = " ".join(line.strip() for _where, line in self._folder.lines(name))
            yield replace(row, cells=row.cells | {"transcript": _TIMIT_SPAN.sub("", text)})
        else:
            read = TIERS[posixpath.splitext(name)[1].lower()]
            spoken, others = tiers.speech_in(read(self._folder.data(name), name))
            yield from (NotRead(name, f'the tier "{tier}"') for tier in others)
            yield _with(row, [_Said(*it, tier.speaker) for tier in spoken for it in tier.intervals])

    def _file_for(self, audio: str) -> str:
        """Return the file of text in the audio's folder, or elsewhere if its name is unique."""
        stem = stem_of(audio)
        found = self._texts[f"{posixpath.dirname(audio)}/{stem}"]
        if not found and len(self._folder.audio_by_stem.first(stem, 2)) == 1:
            named = self._texts[stem]
            found = named if len(set(map(posixpath.dirname, named))) == 1 else []
        ranked = ((SUFFIXES.index(posixpath.splitext(it)[1].lower()), it) for it in found)
        return min(ranked, default=(0, ""))[1]

    @cached_property
    def _texts(self) -> DiskGroups[str]:
        """The files of text by their audio's stem, both alone and after their folder."""
        texts = (name for name in self._folder.others if name.lower().endswith(SUFFIXES))
        return DiskGroups(
            (prefix + audio_stem(name), name)
            for name in texts
            for prefix in ("", f"{posixpath.dirname(name)}/")
        )

    @cached_property
    def _stm(self) -> DiskGroups[tuple[str, _Said | Problem]]:
        """Every line of STM with its audio file, or its id if that is missing, and by the same."""
        lines: DiskGroups[tuple[str, _Said | Problem]] = DiskGroups()
        for name in (it for it in self._folder.others if it.lower().endswith(".stm")):
            for where, line in self._folder.lines(name):
                if not line.lstrip().startswith(";;") and (said := _stm_line(where, line.strip())):
                    written = line.split()[0]
                    audio = self._folder.finds(written, posixpath.dirname(name)) or written
                    lines.add(audio, (audio, said))
        return lines

    def _unused_stm(self) -> Iterator[NotRead]:
        for (audio, _said), *_ in self._stm:
            if audio not in self._given_stm:
                why = "has other text" if audio in self._folder.files else "is missing"
                yield NotRead(audio, f"the lines of STM for audio that {why}")


def _from_stm(row: Row, lines: list[_Said | Problem]) -> Iterator[Row]:
    """Yield the row with its lines of STM, or a row for each channel that they name."""
    if fault := next((it for it in lines if isinstance(it, Problem)), None):
        raise Unreadable(f"{fault.where}: {fault.cause}.")
    # A corpus may have one file for each recording, and one of them all.
    said = [it for it in dict.fromkeys(lines) if isinstance(it, _Said)]
    channels = sorted({it.channel for it in said})
    if len(channels) < 2 and channels not in (["B"], ["2"]):
        yield _with(row, said)
        return
    for channel in channels:
        if not channel_name(channel):
            raise Unreadable(f'Its channel "{channel}" in STM is not a letter or a number.')
        own = {"channel": channel, "id": row["id"] and f"{row['id']}-{channel}"}
        # What the table says of the whole file's speaker cannot hold for each side.
        cells = {key: row[key] for key in ("file", "split", "language", "domain")} | own
        theirs = [it for it in said if it.channel == channel]
        yield _with(replace(row, cells=cells, answers={}), theirs)


def _stm_line(where: str, line: str) -> _Said | Problem | None:
    """Return what a line says, or None if it marks a stretch with no speech to score."""
    if not (found := STM.fullmatch(line)):
        return Problem(where, f'a line of STM reads "{STM_FORM}"')
    text = found["text"].strip()
    if not text or text.lower() == STM_IGNORED or found["speaker"].lower() in _NOBODY:
        return None
    times = {key: found[key] for key in ("start", "end")}
    try:
        start_s, end_s = span_of(Row(where, "", times)) or (0, 0)
    except Unusable as fault:
        return Problem(where, str(fault))
    genders = {"female", "male"} & set((found["labels"] or "").lower().split(","))
    channel = found["channel"].upper()
    return _Said(start_s, end_s or 0, text, found["speaker"], channel, min(genders, default=""))


def _with(row: Row, said: list[_Said]) -> Row:
    """Return the row with timed text, and with its speaker if there is only one."""
    speakers, cells = {it.speaker for it in said}, dict(row.cells)
    if len(speakers) == 1 and not row["speaker_id"]:
        cells |= {"speaker_id": said[0].speaker, "gender": row["gender"] or said[0].gender}
    # A piece has a label only if all do.
    pieces = [list(it[: 4 if all(speakers) else 3]) for it in sorted(said, key=lambda it: it[0])]
    return replace(row, cells=cells, pieces=pieces)
