"""Lists all that a release may carry. A flag, field or table that is not named here stays inside.

The lists are applied each time that an archive is written, so taking a name off one also keeps it
out of new archives of earlier releases. A model's opinion of someone's gender is on none of them.
"""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

# On clips, and the only ones by which recordings may be left out: an absence would tell too.
FLAGS = (
    "unreadable",
    "too_long",
    "too_short",
    "mostly_silent",
    "duplicate",
    "clipped",
    "too_quiet",
    "noisy",
    "whispered",
    "background_speech",
    "late",
    "off_topic",
    "repetitive",
    "same_words",
    "misread",
    "wrong_language",
    "second_voice",
    "voice_changed",
    "captions_misfit",
)
# A clip also has its audio, and the times of its segments, pieces of text, turns and silences.
CLIP_FIELDS = (
    "id",
    "recording",
    "speaker",
    "split",
    "language",
    "recording_start_s",
    "duration_s",
    "sample_rate",
    "text",
    "standard_text",
    "text_state",
    "turn_label",
    "code_switched",
)
RECORDING_FIELDS = (
    "stimulus",
    "question",
    "style",
    "flags",
    "quality",
    "snr_db",
    "caption_overlap",
    "frequent_overlap",
    "source",
    "source_address",
    "domain",
    "captions",
    "video_channel",
)
# Only where a recording goes out without its audio, for `batao rebuild`.
REBUILD_FIELDS = ("recording_duration_s", "silenced")
# As the speaker gave them. The answers to the campaign's questions with choices follow these.
SPEAKER_FIELDS = ("gender", "age_band")
SOURCE_FIELDS = (
    "source",
    "source_address",
    "channel",
    "licence",
    "basis",
    "owned",
    "recordings",
    "duration_s",
)
# The datasheet's statistics, by key. A star stands for a profile question.
TABLES = (
    "totals",
    "languages",
    "gender",
    "by-*",
    "speech-by-*",
    "media-domain",
    "media-captions",
    "media-vocabulary",
    "silence",
    "durations",
    "categories",
    "coverage",
    "words",
    "topic",
    "conversation",
    "voices",
    "turns",
)


def flags(names: Iterable[str]) -> list[str]:
    """Return those of these flags that may go out."""
    return [name for name in names if name in FLAGS]


def only(fields: Iterable[str], values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of one of the lists of fields, and no others."""
    return {field: values[field] for field in fields}


def has_table(key: str) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in TABLES)
