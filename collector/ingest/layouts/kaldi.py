"""Reads Kaldi data directories. A command in wav.scp is never run."""

import posixpath
import re
from collections.abc import Iterator

from collector.ingest.items import Problem
from collector.ingest.layouts.folder import Folder, Unusable
from collector.ingest.layouts.rows import Reader, Row, split_in
from qc.files import InputError

TABLES = ("wav.scp", "segments", "text", "utt2spk", "spk2gender", "utt2text_state")
_FILE = r"([\w/.][\w/.+,=@-]*)"
_SOX = r"(?: -t wav| -r \d+k?| -c 1| -b 16| -e signed(?:-integer)?)*"
# These change only the encoding, as our own decoder will. Any other option may change the sound.
_PLAIN_DECODING = re.compile(
    rf"flac(?: -[cds]+)+ {_FILE} ?\|"
    rf"|sox {_FILE}{_SOX} - ?\|"
    rf"|ffmpeg -i {_FILE}(?: -f wav| -ar \d+| -ac 1| -acodec pcm_s16le)* (?:-|pipe:1) ?\|"
)
_JOB_COPY = re.compile(r"(^|/)split\d+(utt)?/\d+/")


class _Table:
    """A Kaldi file of "id value" lines."""

    def __init__(self, folder: Folder, name: str) -> None:
        self.lines: dict[str, tuple[str, str]] = {}
        self._name = name
        self._disputed: set[str] = set()
        self.repeats: list[Problem] = []
        for where, line in folder.lines(name) if name in folder.files else ():
            key, value, *_ = *line.strip().split(None, 1), ""
            if key not in self.lines:
                self.lines[key] = where, value
            elif self.lines[key][1] == value:
                self.repeats.append(Problem(where, "it repeats an earlier line"))
            else:
                self._disputed.add(key)

    def __getitem__(self, key: str) -> str:
        if key in self._disputed:
            raise Unusable(f"{key} is on several lines of {self._name} that disagree")
        return self.lines.get(key, ("", ""))[1]


def reader(folder: Folder) -> Reader:
    bases = directories(folder)
    if not bases:
        raise InputError(f"{folder.root} holds no wav.scp.")
    return lambda: (row for base in bases for row in _rows(folder, base))


def directories(folder: Folder) -> list[str]:
    """Return the subfolders that are data directories, those of a split first."""
    if folder.chosen:
        return [""] if folder.chosen in TABLES and "wav.scp" in folder.files else []
    found = [posixpath.dirname(n) for n in folder.named("wav.scp") if not _JOB_COPY.search(n)]
    return sorted(found, key=lambda name: not split_in(name))  # data/all repeats data/train.


def _rows(folder: Folder, base: str) -> Iterator[Row | Problem]:
    tables = [_Table(folder, posixpath.join(base, name)) for name in TABLES]
    audio, segments, texts, speakers, genders, states = tables
    utterances = segments if segments.lines else audio
    for key, (where, _value) in utterances.lines.items():
        try:
            cells = (
                _segment_cells(segments[key], audio) if segments.lines else _file_cells(key, audio)
            )
            gender = genders[speakers[key]]
            # With no speakers, Kaldi asks that each utterance be given as its own.
            speaker = speakers[key] if gender or speakers[key] != key else ""
            cells |= {"id": key, "transcript": texts[key], "text_state": states[key]}
            cells |= {"speaker_id": speaker, "gender": gender, "split": split_in(base)}
            yield Row(where, base, cells)
        except Unusable as fault:
            yield Problem(where, str(fault))
    for table in tables:
        yield from table.repeats
    for table in (texts, speakers):
        for key, (where, _value) in table.lines.items():
            if key not in utterances.lines:
                yield Problem(where, f"{key} has no audio in wav.scp or segments")


def _segment_cells(line: str, audio: _Table) -> dict[str, str]:
    if len(fields := line.split()) != 3:
        raise Unusable("it needs an utterance, a recording, a start and an end, and no more")
    recording, start, end = fields
    return _file_cells(recording, audio) | {
        "start": start,
        "end": "" if end in ("-1", "-1.0") else end,
    }


def _file_cells(recording: str, audio: _Table) -> dict[str, str]:
    """Return the file that wav.scp gives for a recording, or that its command only decodes."""
    if recording not in audio.lines:
        raise Unusable(f"the recording {recording} is not in wav.scp")
    written = audio[recording]
    if plain := _PLAIN_DECODING.fullmatch(" ".join(written.split())):
        return {"file": next(filter(None, plain.groups()))}
    if written.endswith("|"):
        where = audio.lines[recording][0]
        raise Unusable(f"{where} is a command, which is never run. Name a file instead: {written}")
    return {"file": written}
