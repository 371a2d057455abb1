"""Defines the row that every layout yields before its audio is looked for, and its columns."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from collector.campaigns.language_names import known_code
from collector.ingest.items import Embedded, Item, Problem
from collector.ingest.layouts.folder import Unusable
from qc.files.sheets import Column

SPLITS = {"train": "train", "training": "train", "test": "test", "eval": "test"}
SPLITS |= dict.fromkeys(["dev", "val", "valid", "validation", "development"], "dev")
_STATES = {"": "imported", "verified": "imported", "imported": "imported", "none": "imported"}
_STATES |= {"machine draft": "machine draft", "captions": "captions", "read": "imported"}
_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+\.?\d*(?:e[-+]?\d)?\d?|\.\d+)(?: ?s)?", re.I)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NO_ANSWER = {"", "-", "?", "n/a", "na", "nan", "none", "null", "unknown", "generalised"}
_LANGUAGE_FOLDER = re.compile(r"[a-z]+|[a-z]{2,3}[_-][a-z]{2}", re.IGNORECASE)
Span = tuple[float, float | None]

_IDS = "id utt_id utterance_id utt segment_id clip_id audio_id file_id recording_id"


def _column(key: str, aliases: str = "", keywords: str = "", *, prose: bool = False) -> Column:
    return Column(
        key, tuple(aliases.split()), tuple(keywords.split()), required=key == "file", prose=prose
    )


# Only these are kept of a profile, so a name, a phone number or a birth date never comes in.
ANSWERS = (
    _column("native_language", "mother_tongue first_language l1 speaker_native_language"),
    _column("home_state", "state native_state speaker_home_state"),
    _column("year_of_study", "speaker_year_of_study"),
    _column("accent", "accents speaker_accent"),
    _column("dialect", "variant speaker_dialect"),
    _column("education", "qualification"),
    *map(_column, ["district", "region", "country", "occupation"]),
)
PROFILE = ("gender", "age", *(column.key for column in ANSWERS))
# The headers and JSON keys that people use. Of two that are both there, the earlier wins.
COLUMNS = (
    _column(
        "file",
        "audio_filepath audio_path file_path path file_name audio_file audio_file_name "
        f"wav_filename wav_path wav_file wav audio sound_file recording_file clip recording {_IDS}",
        "file filename path audio",
    ),
    _column("id", _IDS),
    _column(
        "transcript",
        "verbatim verbatim_text verbatim_transcript raw_transcription transcription text sentence "
        "raw_text text_original original_text normalized_text wrd words",
        "transcript transcription text sentence",
        prose=True,
    ),
    _column(
        "standard_text",
        "standard standard_spelling normalized normalised normalized_text normalised_text "
        "text_normalized text_normalised normalized_transcript normalised_transcript "
        "normalized_transcription normalised_transcription transcription",
    ),
    _column("text_state"),
    _column(
        "speaker_id",
        "speaker spk_id spk client_id participant_id participant speaker_code speaker_no "
        "subject_id talker informant speaker_name",
    ),
    _column("gender", "sex speaker_gender speaker_sex", "gender sex"),
    _column("age", "age_band age_group age_range age_years speaker_age_band speaker_age"),
    _column("split", "set subset partition"),
    _column("domain"),
    _column("language", "language_code lang locale"),
    _column("captions", "caption_kind"),
    _column("channel", "audio_channel channel_number channel_index"),
    _column("video_channel", "channel_name channel_title youtube_channel uploader"),
    _column("start", "offset start_s start_time start_sec start_seconds start_time_s begin"),
    _column("end", "end_s end_time end_sec end_seconds end_time_s stop"),
    _column("duration", "duration_s duration_sec duration_seconds"),
    _column("start_ms", "start_time_ms offset_ms"),
    _column("end_ms", "end_time_ms"),
    _column("duration_ms"),
    *ANSWERS,
)


@dataclass(slots=True)
class Row:
    where: str
    base: str  # The subfolder that its path starts from.
    cells: dict[str, str]  # By the keys of COLUMNS.
    answers: dict[str, str] = field(default_factory=dict)
    is_keyed_by_file: bool = False  # Where ids are only a table's own row numbers.
    pieces: list[list[Any]] = field(default_factory=list)  # As an Item's.
    embedded: Embedded | None = None  # Then its file is the table that holds the audio.
    complete: Callable[[Item], Item] | None = None  # Work that is too slow to do twice.

    def __getitem__(self, key: str) -> str:
        return self.cells.get(key, "").strip()


@dataclass(frozen=True)
class LeftOut:
    """An audio file that the layout leaves out on purpose, and reports by itself."""

    audio: str
    base: str


# Each call reads the collection from its beginning.
Reader = Callable[[], Iterable[Row | LeftOut | Problem]]


def split_in(name: str) -> str:
    """Return the one split that a path such as data/dev or train_manifest.json names, or ""."""
    found = {SPLITS[word] for word in re.findall("[a-z]+", name.lower()) if word in SPLITS}
    return found.pop() if len(found) == 1 else ""


def language_in(name: str) -> str:
    """Return the one language that a path's folders name, such as hindi/ or hi_in/, or ""."""
    folders = filter(_LANGUAGE_FOLDER.fullmatch, name.split("/")[:-1])
    found = set(filter(None, map(known_code, folders)))
    return found.pop() if len(found) == 1 else ""


def is_answer(written: str) -> bool:
    return written.casefold() not in _NO_ANSWER


def text_of(row: Row) -> tuple[str | None, str]:
    """Return the row's transcript, or None if it has none, and the state of that text."""
    state = row["text_state"].lower().replace("_", " ")
    if state not in _STATES:
        raise Unusable(f'its text_state "{state}" is not known')
    if _UNSTORABLE.search("".join([*row.cells.values(), *row.answers.values()])):
        raise Unusable("it holds a NUL or a broken character")
    text = row["transcript"] or row["standard_text"]
    return text if state != "none" and (text or state) else None, _STATES[state]


def span_of(row: Row) -> Span | None:
    """Return the row's start and end in seconds, or None if it gives neither."""
    start, end = _parse_time(row.cells, "start"), _parse_time(row.cells, "end")
    if start is None and end is None:
        return None
    start = start or 0.0
    if end is None and (length := _parse_time(row.cells, "duration")):
        end = round(start + length, 7)
    if end is not None and end <= start:
        raise Unusable(f"it ends at {end:g} s, which is not after its start at {start:g} s")
    return start, end


def _parse_time(cells: Mapping[str, str], key: str) -> float | None:
    for column, per_second in ((key, 1), (f"{key}_ms", 1000)):
        if written := cells.get(column, "").strip():
            # 1,234 may be a thousand and more; 1,5 and 0:01,234 can only be decimals.
            is_grouped = re.fullmatch(r"[1-9]\d{0,2},\d{3}", written)
            clock = _CLOCK.fullmatch(written.replace(",", "."))
            if is_grouped or not clock:
                raise Unusable(f'its {key} "{written}" is not a time such as 62.5 or 1:02.5')
            hours, minutes, seconds = (float(part or 0) for part in clock.groups())
            return (hours * 3600 + minutes * 60 + seconds) / per_second
    return None
