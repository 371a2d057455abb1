"""Run the deep lane's models over a batch of clips, for the service and for `batao check`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qc.audio.samples import Clip
from qc.rules import Finding
from qc.speech import gender, quality, sentence_embeddings, transcription, voices
from qc.speech.transcript import Transcript


@dataclass(frozen=True)
class Plan:
    """Which models to run. With no `language`, each clip's is detected; "" is the default model."""

    language: str | None = None
    speech_model: str = ""
    voice_model: str = ""
    language_model: str = ""  # A Whisper to detect the language, if the recogniser cannot.
    words: bool = True
    voices: bool = True
    turns_only: bool = False  # Of the voices: no embedding, and no search for a second one.
    gender: bool = True
    quality: bool = True

    @property
    def recogniser(self) -> str:
        return self.speech_model or transcription.DEFAULT_MODEL

    @property
    def speaker_model(self) -> str:
        return self.voice_model or voices.DEFAULT_MODEL


@dataclass(frozen=True)
class ModelOutputs:
    transcript: Transcript | None
    voice: voices.Voice | None
    gender: str | None
    quality: float | None
    spoken: Transcript | None = None  # The language model's finding, with no words.


def prepare(plan: Plan, progress: Callable[..., None] | None = None) -> None:
    """Fetch the models that the plan needs, or raise ModelUnavailable."""
    if plan.words and not transcription.is_ready(plan.recogniser):
        transcription.prepare(plan.recogniser, progress)
    if plan.language_model:
        transcription.prepare(plan.language_model, progress)
    if plan.words and not sentence_embeddings.is_ready():
        sentence_embeddings.prepare(progress)
    if (plan.voices or plan.gender or plan.quality) and not voices.is_ready(plan.speaker_model):
        voices.prepare(plan.speaker_model, progress)


def run_models(
    clips: Sequence[Clip], plan: Plan, progress: Callable[..., None] | None = None
) -> list[ModelOutputs]:
    """Run the plan's models on each clip, fetching them first if they are missing."""
    prepare(plan, progress)
    transcripts: Sequence[Transcript | None] = [None] * len(clips)
    if plan.words:
        transcripts = transcription.transcribe(clips, plan.recogniser, plan.language, progress)
    analyse = voices.diarize if plan.turns_only else voices.analyse_voice
    outputs = []
    for clip, transcript in zip(clips, transcripts, strict=True):
        voice = analyse(clip, plan.speaker_model, progress) if plan.voices else None
        estimated = gender.estimate(clip, voice) if plan.gender else None
        score, spoken = quality.score(clip) if plan.quality else None, None
        if plan.language_model and plan.language:
            from qc.speech.whisper.identification import identify

            spoken = identify(clip, plan.language_model, plan.language)
        outputs.append(ModelOutputs(transcript, voice, estimated, score, spoken))
    return outputs


def findings(
    outputs: ModelOutputs, language: str | None, voiced_s: float, said_earlier: Sequence[str] = ()
) -> list[Finding]:
    """Return the flags that one clip's outputs raise. `language` is the one expected, if any."""
    from qc.speech.repetition import repetitive  # Fetching the models needs no stemmers.

    found = []
    if (transcript := outputs.transcript) and not transcript.fault:
        written_in = language or transcript.language or "en"
        pieces = [piece[2] for piece in transcript.pieces]
        found.append(repetitive(transcript.text, said_earlier, written_in, pieces))
    # The language is heard in the sound, whatever became of the words.
    if language and (heard := outputs.spoken or transcript):
        found.append(transcription.wrong_language(heard, language, voiced_s))
    if outputs.voice:
        found.append(outputs.voice.second_voice)
    return list(filter(None, found))
