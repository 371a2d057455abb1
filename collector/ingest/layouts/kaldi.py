"""Reads Kaldi data directories. A command in wav.scp is never run."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from collector.ingest.items import NotRead, Problem
from collector.ingest.layouts import kaldi_commands
from collector.ingest.layouts.channels import LETTERS, channel_name
from collector.ingest.layouts.folder import Folder, Unusable
from collector.ingest.layouts.rows import ANSWERS, COLUMNS, Reader, Row, split_in
from collector.ingest.profiles import normalise_name
from collector.ingest.scratch import DiskDict, DiskList
from qc.files import InputError
from qc.files.sheets import locate_columns

TABLES = ("wav.scp", "segments", "text", "utt2spk", "reco2file_and_channel")
_DETAIL = re.compile(r"(spk|utt)2(.+)")  # Such as spk2age or utt2lang.
_DETAILS = {"gender", "age", "language", "domain", "text_state", *(it.key for it in ANSWERS)}
# Kaldi works these out from the others, or from the audio.
_DERIVED = {"spk2utt", "spk2warp", "utt2dur", "utt2num_frames", "utt2num_samples", "utt2uniq"}
_DERIVED |= {"reco2dur", "feats.scp", "cmvn.scp", "vad.scp", "frame_shift"}
_JOB_COPY = re.compile(r"(^|/)split\d+(utt)?/\d+/")


class _Table:
    """A Kaldi file of "id value" lines."""

    def __init__(self, folder: Folder, name: str) -> None:
        self.lines = DiskDict[tuple[str, str | None]]()  # None where its lines disagree.
        self.repeats = DiskList[Problem]()
        self._name = name
        for where, line in folder.lines(name) if name in folder.files else ():
            key, value, *_ = *line.strip().split(None, 1), ""
            if not (earlier := self.lines.get(key)):
                self.lines[key] = where, value
            elif earlier[1] == value:
                self.repeats.append(Problem(where, "it repeats an earlier line"))
            else:
                self.lines[key] = earlier[0], None

    def __getitem__(self, key: str) -> str:
        if (value := self.lines.get(key, ("", ""))[1]) is None:
            raise Unusable(f"{key} is on several lines of {self._name} that disagree")
        return value


class _Directory:
    """The tables of one data directory."""

    def __init__(self, folder: Folder, base: str, names: list[str]) -> None:
        self._base = base
        self._tables = [_Table(folder, posixpath.join(base, name)) for name in TABLES]
        self._audio, self._segments, self._texts, self._speakers, self._sides = self._tables
        # Whether each is by speaker, its key in COLUMNS if it has one, its own name, and its lines.
        self._details: list[tuple[bool, str, str, _Table]] = []
        self._unread: list[Problem] = []
        for name in names:
            found, path = _DETAIL.fullmatch(name), posixpath.join(base, name)
            if name in _DERIVED:
                folder.mark_read(path)
            if not found or name in TABLES or name in _DERIVED:
                continue
            key = _column_of(found[2])
            if key or normalise_name(found[2]) in folder.asked:
                self._tables.append(table := _Table(folder, path))
                self._details.append((found[1] == "spk", key, found[2], table))
            else:
                cause = f'"{found[2]}" is neither a known detail nor a question of the campaign'
                self._unread.append(NotRead(path, cause))

    def rows(self) -> Iterator[Row | Problem]:
        utterances = self._segments if self._segments.lines else self._audio
        for key, (where, _value) in utterances.lines.items():
            try:
                is_segment = utterances is self._segments
                cells = self._segment_cells(key) if is_segment else self._file_cells(key)
                yield self._row(where, key, cells)
            except Unusable as fault:
                yield Problem(where, str(fault))
        yield from chain(*(table.repeats for table in self._tables), self._unread)
        for table in (self._texts, self._speakers):
            for key in table.lines:
                if key not in utterances.lines:
                    yield Problem(table.lines[key][0], f"{key} has no audio in wav.scp or segments")

    def _row(self, where: str, utterance: str, cells: dict[str, str]) -> Row:
        speaker, answers, is_described = self._speakers[utterance], dict[str, str](), False
        for is_by_speaker, key, name, table in self._details:
            if value := table[speaker if is_by_speaker else utterance]:
                (cells if key else answers)[key or name] = value
                is_described |= is_by_speaker
        # With no speakers, Kaldi asks that each utterance be given as its own.
        cells["speaker_id"] = speaker if is_described or speaker != utterance else ""
        cells |= {"id": utterance, "transcript": self._texts[utterance]}
        return Row(where, self._base, cells | {"split": split_in(self._base)}, answers)

    def _segment_cells(self, utterance: str) -> dict[str, str]:
        if len(fields := self._segments[utterance].split()) not in (3, 4):
            raise Unusable("it needs an utterance, a recording, a start, an end, and any channel")
        recording, start, end, *channel = fields
        span = {"start": start, "end": "" if end in ("-1", "-1.0") else end}
        return self._file_cells(recording, *channel) | span

    def _file_cells(self, recording: str, segment_channel: str = "") -> dict[str, str]:
        """Return a recording's file and channel."""
        if recording not in self._audio.lines:
            raise Unusable(f"the recording {recording} is not in wav.scp")
        sound = kaldi_commands.Sound(written := self._audio[recording])
        if written.endswith("|"):
            try:
                sound = kaldi_commands.understand(written)
            except Unusable as fault:
                where = self._audio.lines[recording][0]
                cause = f"{where} is a command, which is never run, and {fault}"
                raise Unusable(f"{cause}. Name a file instead: {written}") from None
        if segment_channel:
            sound.pick(_channel(segment_channel, counted_from=0))
        elif not sound.is_mono and (side := self._sides[recording]):
            sound.pick(_channel(side.split()[-1], counted_from=1))
        if sound.channel is None:
            return {"file": sound.file}
        return {"file": sound.file, "channel": LETTERS[sound.channel]}


def reader(folder: Folder) -> Reader:
    bases = directories(folder)
    if not bases:
        raise InputError(f"{folder.root} holds no wav.scp.")
    names = defaultdict(list)
    for base, name in map(posixpath.split, folder.others):
        if base in bases:
            names[base].append(name)
    return lambda: (row for base in bases for row in _Directory(folder, base, names[base]).rows())


def directories(folder: Folder) -> list[str]:
    """Return the subfolders that are data directories, those of a split first."""
    if folder.chosen:
        is_table = folder.chosen in TABLES or _DETAIL.fullmatch(folder.chosen)
        return [""] if is_table and "wav.scp" in folder.files else []
    found = [posixpath.dirname(n) for n in folder.named("wav.scp") if not _JOB_COPY.search(n)]
    return sorted(found, key=lambda name: not split_in(name))  # data/all repeats data/train.


def _column_of(detail: str) -> str:
    """Return the key in COLUMNS of what a file such as spk2age gives, or ""."""
    return min(_DETAILS & set(locate_columns(["file", detail], COLUMNS) or ()), default="")


def _channel(written: str, counted_from: int) -> int:
    """Return the channel, from 0, that a letter or a number names."""
    name = channel_name(written)
    if name.isdecimal() and int(name) - counted_from < len(LETTERS):
        return max(int(name) - counted_from, 0)
    if not name.isalpha():
        raise Unusable(f'its channel "{written}" is not a letter or a number such as A or 1')
    return LETTERS.index(name)
