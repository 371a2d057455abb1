"""Adapts the fast check to imported audio, and fits imported text and turns to its length.

An import earns nothing and so cannot cheat, which is why fewer of its flags hold.
"""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from collector.checks.models import Draft, Turn
from collector.recordings.models import Origin, Recording
from qc.rules import Finding, Measurements, Rules, findings

Spans = list[list[Any]]  # [start_s, end_s, ...]


def findings_of(
    measurements: Measurements, rules: Rules, *, imported: bool, is_read: bool = False
) -> list[Finding]:
    """Return what the rules find. For an import that has any speech, the findings only note.

    A single word with silence around it is a fine import. One with no speech needs a review.
    A sentence to read can be a single word too.
    """
    is_brief = is_read and measurements.voiced_s
    found = findings(measurements, replace(rules, min_voiced_s=0) if is_brief else rules)
    if imported and measurements.voiced_s:
        return [replace(each, holds=False) for each in found]
    return found


def copy_holds(later: Recording, first: Recording, shared_s: float) -> bool:
    """Return whether a duplicate flag holds the later recording, or only notes.

    Two imports may share a jingle, or the edge of a span, without being copies. Between them it
    holds only if the shared audio is at least half as long as the later one's speech.
    """
    if later.source_id is None or first.source_id is None:
        return True
    return shared_s * 2000 >= (later.voiced_ms or 0)


def other_channels(recording: Recording, others: Collection[Recording]) -> list[Recording]:
    """Return those of `others` that were taken from another channel of the recording's file.

    Each side of a call leaks into the other, which does not make it a copy.
    """
    beside = {it.pk: it for it in others if it.source_id and it.source_id == recording.source_id}
    if not beside:
        return []
    origins = Origin.objects.filter(pk__in=[recording.pk, *beside], channel__isnull=False)
    sides = {pk: side for pk, *side in origins.values_list("pk", "file_digest", "channel")}
    file, channel = sides.get(recording.pk, ("", None))
    return [beside[pk] for pk, side in sides.items() if side[0] == file and side[1] != channel]


def clamp_spans(spans: Spans, duration_s: float) -> Spans:
    """Move spans inside the recording, and sort them.

    Each stays at least a millisecond long, so that no word is lost.
    """
    last = round(duration_s * 1000) if math.isfinite(duration_s) else math.inf
    fitted = []
    for start_s, end_s, *rest in spans:
        start = max(min(round(start_s * 1000), last - 1), 0)
        end = max(round(min(end_s * 1000, last)), start + 1)
        fitted.append([start / 1000, end / 1000, *rest])
    return sorted(fitted, key=lambda span: span[0])


def clamp_turns(turns: Spans, duration_s: float) -> Spans:
    """Clamp turns to the recording, dropping repeats and those that lie wholly outside it."""
    inside = [turn for turn in turns if max(turn[0], 0) < min(turn[1], duration_s)]
    return [list(turn) for turn in dict.fromkeys(map(tuple, clamp_spans(inside, duration_s)))]


def clamp_pieces(text: str, pieces: Spans, duration_s: float) -> Spans:
    """Clamp pieces of text to the recording.

    Text with no times is one piece. One speaker's pieces over the same span become one.
    """
    texts: dict[tuple[Any, ...], list[str]] = {}
    for start, end, said, *label in clamp_spans(pieces or [[0, duration_s, text]], duration_s):
        texts.setdefault((start, end, *label), []).append(said)
    return [[start, end, " ".join(said), *label] for (start, end, *label), said in texts.items()]


def clamp_stored_spans(recording: Recording, duration_s: float) -> None:
    """Clamp a queued import's stored captions, text and turns to its measured length.

    The length was not known when they were stored.
    """
    for origin in Origin.objects.filter(recording=recording).exclude(words=[]):
        origin.words = clamp_spans(origin.words, duration_s)
        origin.save(update_fields=["words"])
    for draft in Draft.objects.filter(recording=recording):
        draft.pieces = clamp_pieces(draft.text, draft.pieces, duration_s)
        draft.save(update_fields=["pieces"])
    if turns := [
        list(it) for it in recording.turns.values_list("start_s", "end_s", "label", "model")
    ]:
        recording.turns.all().delete()
        Turn.objects.bulk_create(
            Turn(recording=recording, start_s=start, end_s=end, label=label, model=model)
            for start, end, label, model in clamp_turns(turns, duration_s)
        )
