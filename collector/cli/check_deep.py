"""Adds transcripts, language, voices and quality to the reports of `batao check --deep`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from qc.audio.samples import Clip, Floats
from qc.speech.pipeline import ModelOutputs, Plan, findings, run_models
from qc.speech.same_words import same_words_among
from qc.speech.voice_matching import voice_ids


@dataclass
class DeepReport:
    """The fields that --deep adds to a line of JSON."""

    transcript: str = ""
    language: str | None = None
    gender: str | None = None
    turns: Sequence[Sequence[object]] = field(default_factory=list)
    voice: int | None = None
    quality: float | None = None


@dataclass
class DeepResult:
    """One file's deep report and flags, and what is needed to match its voice with the others."""

    report: DeepReport = field(default_factory=DeepReport)
    flags: list[str] = field(default_factory=list)
    embedding: Floats | None = None
    voiced_s: float = 0


def run_deep_checks(clips: list[Clip], plan: Plan) -> list[DeepResult]:
    return [
        _result_of(clip, outputs, plan)
        for clip, outputs in zip(clips, run_models(clips, plan), strict=True)
    ]


def number_voices(results: list[DeepResult], plan: Plan) -> None:
    """Give each file's voice a number, which files with the same voice share."""
    embeddings = [each.embedding for each in results]
    voices = voice_ids(embeddings, plan.speaker_model, [each.voiced_s for each in results])
    for each, voice in zip(results, voices, strict=True):
        each.report.voice = voice


def find_same_words(results: list[DeepResult], plan: Plan) -> list[bool]:
    """Return, for each file, whether it repeats an earlier file in another voice."""
    reports = [each.report for each in results]
    takes = [(it.transcript, it.voice, plan.language or it.language or "en") for it in reports]
    return [bool(finding) for finding in same_words_among(takes)]


def _result_of(clip: Clip, outputs: ModelOutputs, plan: Plan) -> DeepResult:
    transcript, voice = outputs.transcript, outputs.voice
    assert transcript is not None
    assert voice is not None
    found = findings(outputs, plan.language, clip.voiced_s)
    report = DeepReport(
        transcript.text, transcript.language, outputs.gender, voice.turns, None, outputs.quality
    )
    return DeepResult(report, [each.name for each in found], voice.embedding, clip.voiced_s)
