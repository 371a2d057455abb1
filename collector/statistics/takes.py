"""Reads all that is counted about a set of recordings into arrays, a batch at a time.

A verified transcript gives a recording's words and turns. Without one, its draft and the machine's
turns do.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Case, QuerySet, Value, When
from django.db.models.functions import Coalesce, NullIf
from numpy.typing import ArrayLike, NDArray

from collector.checks.models import Draft, Estimate, Turn
from collector.corpus import texts
from collector.corpus.bounded_batches import batches, listed
from collector.recordings.models import Flag, Origin, Recording, Segment
from collector.statistics import turns
from collector.statistics.words import Lexicon, word_counts
from collector.transcripts.models import Transcript

BATCH = 2000
CHANNEL = Coalesce(NullIf("video_channel", Value("")), "recording__source__channel")
ORIGIN_FIELDS = {"domain": "domain", "captions": "captions", "channel": CHANNEL}
TOPIC_FIELDS = ("caption_overlap", "frequent_overlap", "relevance")
# A draft's only piece repeats its text, and is slow to parse.
SEVERAL_PIECES = Case(When(pieces__1__isnull=False, then="pieces"))


class Parts(NamedTuple):
    """Whole numbers of which a take can have several, such as the lengths of its turns."""

    take: NDArray  # Its place in the columns.
    value: NDArray


@dataclass
class Takes:
    """Recordings as columns, in which a missing id is 0 and a missing score is NaN.

    A language, an origin or a heard gender is a place in `labels`, whose first is "".
    """

    columns: dict[str, NDArray]
    parts: dict[str, Parts]
    labels: list[str]
    lexicon: Lexicon

    def __getitem__(self, column: str) -> NDArray:
        return self.columns[column]

    def __len__(self) -> int:
        return len(self["ms"])

    def where(self, wanted: NDArray) -> "Takes":
        """Return the takes that a mask selects."""
        place = np.cumsum(wanted) - 1
        columns = {name: column[wanted] for name, column in self.columns.items()}
        parts = {
            name: Parts(place[take[wanted[take]]], value[wanted[take]])
            for name, (take, value) in self.parts.items()
        }
        return Takes(columns, parts, self.labels, self.lexicon)

    def in_language(self, code: str) -> "Takes":
        return self.where(np.array([label == code for label in self.labels])[self["language"]])


def read(recordings: QuerySet[Recording], progress: Callable[[], None] = lambda: None) -> Takes:
    """Read the recordings. No cursor stays open between batches, so `progress` may write."""
    pks = array("q", recordings.order_by("pk").values_list("pk", flat=True).iterator(BATCH))
    labels: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
    lexicon, columns, parts, passed = Lexicon(), {}, defaultdict(list), 0
    for some in batches(pks, BATCH) if pks else [[]]:
        progress()
        batch = _Batch(some, labels, lexicon)
        for name, column in batch.columns.items():
            if name not in columns:  # Filled in place, since joining batches doubles the memory.
                columns[name] = np.empty(len(pks), column.dtype)
            np.copyto(columns[name][passed : passed + len(column)], column, "no")
        for name, (take, value) in batch.parts.items():
            parts[name].append(((take + passed).astype(np.int32), value))
        passed += len(batch.pks)
    lexicon.clear()  # Only the words' numbers and scripts are counted.
    return Takes(
        {name: column[:passed] for name, column in columns.items()},
        {name: Parts(*map(np.concatenate, zip(*it, strict=True))) for name, it in parts.items()},
        list(labels),
        lexicon,
    )


class _Batch:
    """The columns and parts of some recordings, less any that were deleted meanwhile."""

    def __init__(self, pks: list[int], labels: dict[str, int], lexicon: Lexicon) -> None:
        self.labels, self.lexicon = labels, lexicon
        self.columns: dict[str, NDArray] = {}
        self.parts: dict[str, Parts] = {}
        self._read_recordings(pks)
        self.ids = listed(self.pks.tolist())
        verified = texts.verified_texts(self._of(Transcript.objects.all()))
        self._read_labels(Origin.objects.all(), ORIGIN_FIELDS)
        self._read_labels(Estimate.objects.all(), {"heard_gender": "gender"})
        self._read_segments()
        self._read_turns(verified)
        self._read_texts(verified)

    def _read_recordings(self, pks: list[int]) -> None:
        rows = Recording.objects.filter(pk__in=listed(pks)).order_by("pk")
        numbers = {
            "speaker": "speaker",
            "survivor": "speaker__merged_into",
            "source": "source",
            "stimulus": "stimulus",
            "ms": "duration_ms",
            "voiced_ms": "voiced_ms",
            "is_read": "is_read",
        }
        found, languages, *values = _columns(rows, "pk", "language", *numbers.values())
        self.pks = np.array(found, np.int64)
        filled = np.nan_to_num(np.array(values, float)).astype(np.int64)
        own = dict(zip(numbers, filled, strict=True))
        speaker, survivor = own.pop("speaker"), own.pop("survivor")
        self.columns |= own | {
            "person": np.where(survivor, survivor, speaker),
            "is_read": own["is_read"] > 0,
            "language": self._numbered(languages),
        }

    def _read_labels(self, rows: QuerySet[Any], fields: Mapping[str, Any]) -> None:
        pks, *values = _columns(self._of(rows), "recording", *fields.values())
        for name, labels in zip(fields, values, strict=True):
            self._set(name, pks, self._numbered(label or "" for label in labels))

    def _read_segments(self) -> None:
        pks, start, end = _columns(self._of(Segment.objects.all()), "recording", "start_s", "end_s")
        cut = self._places(pks)
        uncut = np.flatnonzero(np.bincount(cut, minlength=len(self.pks)) == 0)
        lengths = np.round(np.subtract(end, start), 3), self.columns["ms"][uncut] // 1000
        self.parts["segment_s"] = Parts(
            np.concatenate([cut, uncut]), np.concatenate(lengths).astype(np.int32)
        )

    def _read_turns(self, verified: dict[int, texts.Text]) -> None:
        heard = self._of(Turn.objects.all()).values_list("recording", "start_s", "end_s", "label")
        rows = [row for row in heard if row[0] not in verified]
        rows += [(pk, *turn) for pk, text in verified.items() for turn in text.turns or ()]
        found = np.array(rows, turns.TURN)
        found["take"] = self._places(found["take"])
        found = found[self.columns["ms"][found["take"]] > 0]
        self.columns |= turns.measure(found, len(self.pks))
        hundredths = np.round(100 * (found["end_s"] - found["start_s"]))
        self.parts["turn_s"] = Parts(found["take"], hundredths.astype(np.int32))

    def _read_texts(self, verified: dict[int, texts.Text]) -> None:
        # A sentence's words are not the speaker's own.
        drafts = self._of(Draft.objects.all()).filter(
            recording__is_read=False, recording__transcript__personal__isnull=True
        )
        pks, said, pieces, *scores = _columns(
            drafts, "recording", "text", SEVERAL_PIECES, *TOPIC_FIELDS
        )
        for name, values in zip(TOPIC_FIELDS, scores, strict=True):
            self._set(name, pks, np.array(values, float), np.nan)
        (flagged,) = _columns(self._of(Flag.objects.filter(name="off_topic")), "recording")
        self._mark("off_topic", flagged)

        own = set(self.pks[~self.columns["is_read"]].tolist()) & verified.keys()
        best = dict(zip(pks, zip(said, pieces, strict=True), strict=True))
        best |= {pk: (verified[pk].text, verified[pk].pieces) for pk in own}
        self._mark("has_text", list(best))
        self._mark("is_verified", list(own))
        self._add_words(best)

    def _add_words(self, best: dict[int, tuple[str, list[Any] | None]]) -> None:
        wholes, owners, packed = [], [], []
        for pk, (text, pieces) in best.items():
            wholes.append(whole := self.lexicon.pack(text))
            for piece in [it[2] for it in pieces or ()] or [text]:
                if words := whole if piece == text else self.lexicon.pack(piece):
                    owners.append(pk)
                    packed.append(words)
        self._set("said", list(best), np.array(wholes, object), b"")
        self.columns["words"] = word_counts(self.columns["said"])
        scripts = self.lexicon.scripts(packed)
        self.parts["scripts"] = Parts(self._places(owners)[scripts > 0], scripts[scripts > 0])

    def _of(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.filter(recording__in=self.ids).order_by()

    def _places(self, pks: ArrayLike) -> NDArray:
        return np.searchsorted(self.pks, np.asarray(pks, np.int64))

    def _numbered(self, labels: Iterable[str]) -> NDArray:
        return np.fromiter(map(self.labels.__getitem__, labels), np.int32)

    def _set(self, name: str, pks: Sequence[int], values: NDArray, missing: object = 0) -> None:
        self.columns[name] = np.full(len(self.pks), missing, values.dtype)
        self.columns[name][self._places(pks)] = values

    def _mark(self, name: str, pks: Sequence[int]) -> None:
        self._set(name, pks, np.ones(len(pks), bool))


def _columns(rows: QuerySet[Any], *fields: Any) -> list[Sequence[Any]]:
    return list(zip(*rows.values_list(*fields), strict=True)) or [()] * len(fields)
