"""Aligns an import's captions to its turns."""

from typing import Any

from collector.checks.deep.models import Draft
from collector.recordings.models import Recording
from qc.captions.aligning import pieces_of
from qc.captions.fit import misfit
from qc.rules import Finding
from qc.speech.voices import Voice


def align(recording: Recording, voice: Voice | None) -> tuple[list[list[Any]], Finding | None]:
    """To the turns just heard or, with no `voice`, to those that came with it."""
    words, speech = recording.origin.words, recording.measurement.figures["speech"]
    duration_s = (recording.duration_ms or 0) / 1000
    found = voice.turns if voice else recording.turns.values_list("start_s", "end_s", "label")
    turns = [(start, end, str(label)) for start, end, label in found]
    return pieces_of(words, turns, speech, duration_s), misfit(words, speech, duration_s)


def store(recording: Recording, pieces: list[list[Any]]) -> None:
    aligned = {"pieces": pieces, "text": " ".join(piece[2] for piece in pieces)}
    new = {"kind": Draft.Kind.CAPTIONS, "model": "captions", **aligned}
    Draft.objects.update_or_create(recording=recording, defaults=aligned, create_defaults=new)
