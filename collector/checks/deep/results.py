"""Judges what was heard in one recording, and stores it in place of any earlier result."""

from dataclasses import dataclass
from typing import Any

from collector.checks.deep import captions, choices, topics
from collector.checks.deep.flagging import set_flag
from collector.checks.deep.models import Draft, Embedding, Estimate, Turn
from collector.recordings.models import Recording
from qc.rules import Finding
from qc.speech import gender, quality
from qc.speech.language import wrong_language
from qc.speech.listening import Heard
from qc.speech.relevance import Relevance
from qc.speech.repetition import repetitive
from qc.speech.voices import Voice

EARLIER_TAKES = 100


@dataclass(frozen=True)
class Result:
    heard: Heard
    checks: set[str]
    findings: list[Finding]
    relevance: Relevance | None
    aligned: list[list[Any]] | None = None  # The captions' pieces.


def judge(recording: Recording, heard: Heard) -> Result:
    """The slow part, so it runs before the transaction that stores it."""
    checks, language = choices.permitted(recording), recording.campaign.language
    found, relevance = [heard.voice.second_voice if heard.voice else None], None
    if transcript := heard.transcript:
        found.append(wrong_language(transcript, language, (recording.voiced_ms or 0) / 1000))
        found.append(repetitive(transcript.text, _said_earlier(recording), language))
        relevance = topics.judge(recording, transcript.text)
    said = recording.speaker.gender if recording.speaker else None
    if heard.gender and said in ("female", "male") and said != heard.gender:
        found.append(Finding("gender_mismatch", False, {"said": said, "heard": heard.gender}))
    aligned = None
    if choices.ALIGN in checks:
        aligned, misfit = captions.align(recording, heard.voice)
        found.append(misfit)
    findings = [each for each in found if each and each.name in checks]
    return Result(heard, checks, findings, relevance, aligned)


def _said_earlier(recording: Recording) -> list[str]:
    """A second try at the same picture may well say the same, and earns only once anyway."""
    if recording.speaker is None:
        return []
    takes = Recording.objects.filter(
        speaker__in=recording.speaker.same_person(), pk__lt=recording.pk
    )
    others = takes.exclude(stimulus=recording.stimulus_id or 0).exclude(draft=None).order_by("-pk")
    return list(others.values_list("draft__text", flat=True)[:EARLIER_TAKES])


def store(recording: Recording, result: Result) -> None:
    heard = result.heard
    # A flag that is found again stays, with the time when it was first raised.
    again = [finding.name for finding in result.findings]
    recording.flags.filter(name__in=choices.FLAGS).exclude(name__in=again).delete()
    origin = choices.origin_of(recording)
    if not (origin.has_text or origin.words):
        Draft.objects.filter(recording=recording).delete()
    if not origin.has_turns:
        recording.turns.all().delete()
    for model in (Embedding, Estimate):
        model.objects.filter(recording=recording).delete()
    for finding in result.findings:
        set_flag(recording.pk, finding.name, finding)
    Estimate.objects.create(
        recording=recording,
        quality=heard.quality,
        quality_model=quality.MODEL if heard.quality is not None else "",
        gender=heard.gender or "",
        gender_model=gender.MODEL if heard.gender else "",
    )
    if transcript := heard.transcript:
        draft = Draft.objects.create(
            recording=recording,
            model=transcript.model,
            text=transcript.text.replace("\0", ""),
            pieces=transcript.pieces,
            language=transcript.language or "",
        )
        if result.relevance:
            topics.store_first(draft, result.relevance)
    if result.aligned is not None:
        captions.store(recording, result.aligned)
    if heard.voice:
        _store_voice(recording, heard.voice, result.checks)


def _store_voice(recording: Recording, voice: Voice, checks: set[str]) -> None:
    if choices.TURNS in checks:
        Turn.objects.bulk_create(
            Turn(recording=recording, model=voice.model, start_s=start, end_s=end, label=label)
            for start, end, label in voice.turns
        )
    if checks & choices.COMPARING and voice.embedding is not None:
        vector = voice.embedding.astype("<f4").tobytes()
        Embedding.objects.create(recording=recording, model=voice.model, vector=vector)
