"""What `batao check --deep` adds to each report."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from qc.audio.samples import Clip, Floats
from qc.speech.pipeline import ModelOutputs, Plan, findings, run_models
from qc.speech.voice_matching import voice_ids


@dataclass
class Deep:
    transcript: str = ""
    language: str | None = None
    gender: str | None = None
    turns: Sequence[Sequence[object]] = field(default_factory=list)
    voice: int | None = None
    quality: float | None = None


@dataclass
class Listened:
    deep: Deep = field(default_factory=Deep)
    flags: list[str] = field(default_factory=list)
    embedding: Floats | None = None
    voiced_s: float = 0


def listen_to(clips: list[Clip], plan: Plan) -> list[Listened]:
    return [
        _listened(clip, heard, plan)
        for clip, heard in zip(clips, run_models(clips, plan), strict=True)
    ]


def _listened(clip: Clip, heard: ModelOutputs, plan: Plan) -> Listened:
    transcript, voice = heard.transcript, heard.voice
    assert transcript is not None
    assert voice is not None
    found = findings(heard, plan.language, clip.voiced_s)
    deep = Deep(
        transcript.text, transcript.language, heard.gender, voice.turns, None, heard.quality
    )
    return Listened(deep, [each.name for each in found], voice.embedding, clip.voiced_s)


def name_voices(listened: list[Listened], plan: Plan) -> None:
    embeddings, seconds = (
        [each.embedding for each in listened],
        [each.voiced_s for each in listened],
    )
    for each, voice in zip(
        listened, voice_ids(embeddings, plan.speaker_model, seconds), strict=True
    ):
        each.deep.voice = voice
