"""Runs the deep lane's models over a batch of clips, for the service and for `batao check`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qc.speech import gender, meaning, quality, transcription, voices
from qc.speech.clip import Clip


@dataclass(frozen=True)
class Plan:
    """What to listen for. With no `language`, each clip's is detected; "" is the default model."""

    language: str | None = None
    whisper_model: str = ""
    voice_model: str = ""
    words: bool = True
    voices: bool = True
    turns_only: bool = False  # Of the voices: no embedding, and no search for a second one.
    gender: bool = True
    quality: bool = True

    @property
    def whisper(self) -> str:
        return self.whisper_model or transcription.DEFAULT_MODEL

    @property
    def speaker_model(self) -> str:
        return self.voice_model or voices.DEFAULT_MODEL


@dataclass(frozen=True)
class Heard:
    transcript: transcription.Transcript | None
    voice: voices.Voice | None
    gender: str | None
    quality: float | None


def prepare(plan: Plan, progress: Callable[..., None] | None = None) -> None:
    """Fetches what the plan needs. Raises ModelUnavailable."""
    if plan.words and not transcription.is_ready(plan.whisper):
        transcription.prepare(plan.whisper, progress)
    if plan.words and not meaning.is_ready():
        meaning.prepare(progress)
    if (plan.voices or plan.gender or plan.quality) and not voices.is_ready(plan.speaker_model):
        voices.prepare(plan.speaker_model, progress)


def listen(
    clips: Sequence[Clip], plan: Plan, progress: Callable[..., None] | None = None
) -> list[Heard]:
    prepare(plan, progress)
    transcripts: Sequence[transcription.Transcript | None] = [None] * len(clips)
    if plan.words:
        transcripts = transcription.transcribe(clips, plan.whisper, plan.language, progress)
    hear = voices.hear_several if plan.turns_only else voices.hear
    heard = []
    for clip, transcript in zip(clips, transcripts, strict=True):
        voice = hear(clip, plan.speaker_model, progress) if plan.voices else None
        estimated = gender.estimate(clip, voice) if plan.gender else None
        heard.append(
            Heard(transcript, voice, estimated, quality.score(clip) if plan.quality else None)
        )
    return heard
