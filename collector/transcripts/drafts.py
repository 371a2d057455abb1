"""Turns a recording's draft and turns into the document that a person begins from."""

from typing import Any, NotRequired, TypedDict

from collector.checks.models import Draft
from collector.recordings.models import Recording
from collector.transcripts.documents import MAX_SPEAKERS, Document, Segment
from qc.speech.attribution import Turns


class Baseline(TypedDict):
    """The draft that a transcript began from, as stored in `Transcript.baseline`."""

    model: str  # Empty if there was no draft.
    kind: NotRequired[str]  # A Draft.Kind. Without it, a machine's.
    turns_model: str
    turns: list[list[Any]]  # [start_s, end_s, place in the roster]
    document: Document


def baseline_of(recording: Recording) -> Baseline:
    draft = Draft.objects.filter(recording=recording).first()
    found_turns = list(recording.turns.values_list("start_s", "end_s", "label", "model"))
    roster: dict[str, int] = {}

    def place(label: object) -> int:
        return min(roster.setdefault(str(label), len(roster)), MAX_SPEAKERS - 1)

    turns = [[start, end, place(label)] for start, end, label, _model in found_turns]
    voices, duration_ms = Turns(turns), recording.duration_ms or 0
    texts: dict[tuple[int, int, int], list[str]] = {}
    for start_s, end_s, text, *label in _spans(recording, draft, found_turns):
        start = min(max(round(start_s * 1000), 0), duration_ms - 1)
        end = max(min(round(end_s * 1000), duration_ms), start + 1)
        speaker = place(label[0]) if label else voices.main_voice(start_s, end_s) or 0
        texts.setdefault((start, end, speaker), []).append(text.strip())
    segments = [
        Segment(
            id=number,
            start=start,
            end=end,
            speaker=speaker,
            text=" ".join(parts),
            reviewed=False,
            personal=False,
        )
        for number, ((start, end, speaker), parts) in enumerate(sorted(texts.items()))
    ]
    speakers = [f"Speaker {n + 1}" for n in range(min(len(roster), MAX_SPEAKERS) or 1)]
    return Baseline(
        model=(draft.model or draft.kind) if draft else "",
        kind=draft.kind if draft else Draft.Kind.MACHINE.value,
        turns_model=found_turns[0][3] if found_turns else "",
        turns=turns,
        document=Document(speakers=speakers, segments=segments),
    )


def _spans(recording: Recording, draft: Draft | None, turns: list[Any]) -> list[Any]:
    """Return the draft's pieces, or else the turns, the segments or the whole recording."""
    whole = (0, (recording.duration_ms or 0) / 1000)
    if draft and draft.text.strip():
        return draft.pieces or [(*whole, draft.text)]
    if turns:
        return [(start, end, "", label) for start, end, label, _model in turns]
    return [(*cut, "") for cut in recording.segments.values_list("start_s", "end_s") or [whole]]
