"""What `batao check --deep` adds to each report."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from qc.audio.samples import Floats
from qc.speech.clip import Clip
from qc.speech.language import wrong_language
from qc.speech.listening import Heard, Plan, listen
from qc.speech.repetition import repetitive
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
        _listened(clip, heard, plan) for clip, heard in zip(clips, listen(clips, plan), strict=True)
    ]


def _listened(clip: Clip, heard: Heard, plan: Plan) -> Listened:
    transcript, voice = heard.transcript, heard.voice
    assert transcript is not None
    assert voice is not None
    found = [
        repetitive(transcript.text, [], plan.language or transcript.language or "en"),
        wrong_language(transcript, plan.language, clip.voiced_s) if plan.language else None,
        voice.second_voice,
    ]
    deep = Deep(
        transcript.text, transcript.language, heard.gender, voice.turns, None, heard.quality
    )
    return Listened(deep, [each.name for each in found if each], voice.embedding, clip.voiced_s)


def name_voices(listened: list[Listened], plan: Plan) -> None:
    embeddings, seconds = (
        [each.embedding for each in listened],
        [each.voiced_s for each in listened],
    )
    for each, voice in zip(
        listened, voice_ids(embeddings, plan.speaker_model, seconds), strict=True
    ):
        each.deep.voice = voice
