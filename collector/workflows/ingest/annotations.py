"""Stores the text and turns that came with imports, in a form that no release stops on."""

import math
from dataclasses import dataclass

from collector.checks import imports
from collector.checks.deep.models import Draft, Turn
from collector.checks.imports import Spans
from collector.recordings.models import Origin, Recording
from collector.workflows.ingest.items import Item
from stimuli.text import one_line

GIVEN = "imported"  # Stands where a model's name would.


@dataclass(frozen=True)
class Arrival:
    """An item whose bytes are stored."""

    item: Item
    recording: Recording
    duration_s: float = math.inf  # Until it is decoded.


def store(arrivals: list[Arrival]) -> None:
    origins, drafts, turns = [], [], []
    for each in arrivals:
        item, recording, labels = each.item, each.recording, _labels(each.item)
        words = imports.within(_worded(item.words, labels), each.duration_s)
        pieces = _worded(item.pieces, labels)
        if text := one_line(item.text or "") or " ".join(piece[2] for piece in pieces):
            if math.isfinite(each.duration_s):
                pieces = imports.pieces_within(text, pieces, each.duration_s)
            drafts.append(
                Draft(
                    recording=recording, kind=item.text_state, model=GIVEN, text=text, pieces=pieces
                )
            )
        given = [[start, end, labels[label]] for start, end, label in _timed(item.turns)]
        turns += [
            Turn(recording=recording, model=GIVEN, start_s=start, end_s=end, label=label)
            for start, end, label in imports.turns_within(given, each.duration_s)
        ]
        origins.append(
            Origin(
                recording=recording,
                key=one_line(item.key)[:500],
                domain=one_line(item.domain)[:100],
                captions=item.captions,
                words=words,
                has_text=bool(text or words),
                has_turns=bool(given),
                has_video=item.has_video,
            )
        )
    Origin.objects.bulk_create(origins)
    Draft.objects.bulk_create(drafts)
    Turn.objects.bulk_create(turns)


def _labels(item: Item) -> dict[object, str]:
    """Numbered as the deep lane's are: a given label can be a name, and labels are released."""
    said = [(piece[0], piece[3]) for piece in item.pieces if len(piece) > 3]
    heard = sorted([*((turn[0], turn[2]) for turn in item.turns), *said], key=lambda it: it[0])
    return {given: str(n) for n, given in enumerate(dict.fromkeys(it[1] for it in heard))}


def _timed(spans: Spans) -> Spans:
    return [span for span in spans if math.isfinite(span[0] + span[1])]


def _worded(spans: Spans, labels: dict[object, str]) -> Spans:
    return [
        [start, end, text, *(labels[each] for each in label)]
        for start, end, written, *label in _timed(spans)
        if (text := one_line(written))
    ]
