"""The deep lane's job: listens to a batch of recordings, then stores each one's results.

Judges what was heard in one recording, and stores it in place of any earlier result.

Aligns an import's captions to its turns.
"""

import time
import wave
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from django.conf import settings
from django.db import transaction

from collector.campaigns.models import Campaign
from collector.checks import scheduling, topics, voices
from collector.checks.models import Draft, Embedding, Estimate, Turn
from collector.core.refusals import Outage
from collector.core.storage import files
from collector.jobs.background import in_the_background
from collector.jobs.leases import Lease, LeaseLost
from collector.recordings.models import Recording, set_flag
from qc.audio.samples import Clip
from qc.captions.alignment import align_captions
from qc.captions.fit import misfit
from qc.flags import COMPARE_VOICES, Stage, raised_by
from qc.rules import Finding
from qc.speech import gender, pipeline, quality
from qc.speech.pipeline import ModelOutputs, Plan, run_models
from qc.speech.relevance import Relevance
from qc.speech.voices import Voice
from qc.weights import ModelUnavailable


def _align_captions(
    recording: Recording, voice: Voice | None
) -> tuple[list[list[Any]], Finding | None]:
    """To the turns just heard or, with no `voice`, to those that came with it."""
    words, speech = recording.origin.words, recording.measurement.figures["speech"]
    duration_s = (recording.duration_ms or 0) / 1000
    found = voice.turns if voice else recording.turns.values_list("start_s", "end_s", "label")
    turns = [(start, end, str(label)) for start, end, label in found]
    return align_captions(words, turns, speech, duration_s), misfit(words, speech, duration_s)


def _store_captions(recording: Recording, pieces: list[list[Any]]) -> None:
    aligned = {"pieces": pieces, "text": " ".join(piece[2] for piece in pieces)}
    new = {"kind": Draft.Kind.CAPTIONS, "model": "captions", **aligned}
    Draft.objects.update_or_create(recording=recording, defaults=aligned, create_defaults=new)


EARLIER_TAKES = 100


@dataclass(frozen=True)
class Result:
    heard: ModelOutputs
    checks: set[str]
    findings: list[Finding]
    relevance: Relevance | None
    aligned: list[list[Any]] | None = None  # The captions' pieces.


def judge(recording: Recording, heard: ModelOutputs) -> Result:
    """The slow part, so it runs before the transaction that stores it."""
    checks, language = scheduling.permitted(recording), recording.campaign.language
    transcript, voiced_s = heard.transcript, (recording.voiced_ms or 0) / 1000
    earlier = _said_earlier(recording) if transcript else []
    found: list[Finding | None] = [*pipeline.findings(heard, language, voiced_s, earlier)]
    relevance = topics.judge(recording, transcript.text) if transcript else None
    said = recording.speaker.gender if recording.speaker else None
    if heard.gender and said in ("female", "male") and said != heard.gender:
        found.append(Finding("gender_mismatch", False, {"said": said, "heard": heard.gender}))
    aligned = None
    if scheduling.ALIGN in checks:
        aligned, misfit = _align_captions(recording, heard.voice)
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
    recording.flags.filter(name__in=raised_by(Stage.DEEP)).exclude(name__in=again).delete()
    origin = scheduling.origin_of(recording)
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
        _store_captions(recording, result.aligned)
    if heard.voice:
        _store_voice(recording, heard.voice, result.checks)


def _store_voice(recording: Recording, voice: Voice, checks: set[str]) -> None:
    if scheduling.TURNS in checks:
        Turn.objects.bulk_create(
            Turn(recording=recording, model=voice.model, start_s=start, end_s=end, label=label)
            for start, end, label in voice.turns
        )
    if checks & COMPARE_VOICES and voice.embedding is not None:
        vector = voice.embedding.astype("<f4").tobytes()
        Embedding.objects.create(recording=recording, model=voice.model, vector=vector)


MODEL_RETRY_S = 60
LOADED_MS = 30 * 60_000  # The most audio in memory, unless one recording is longer.
# The last failure to get each plan's models, so that a backlog does not ask the hub job by job.
_unavailable: dict[Plan, tuple[float, str]] = {}


def plan_for(campaign: Campaign, checks: set[str]) -> Plan:
    return Plan(
        language=campaign.language,
        whisper_model=campaign.whisper_model or settings.WHISPER_MODEL,
        voice_model=campaign.voice_model or settings.VOICE_MODEL,
        words="transcript" in checks,
        voices=bool(checks & {scheduling.TURNS, "second_voice", *COMPARE_VOICES}),
        turns_only=not checks & {"second_voice", *COMPARE_VOICES},
        gender="gender_mismatch" in checks,
        quality="quality" in checks,
    )


def check(leases: list[Lease]) -> None:
    by_subject = {lease.job.subject: lease for lease in leases}
    found = Recording.objects.select_related(
        "campaign", "consent", "speaker", "stimulus", "measurement", "origin"
    )
    recordings = list(found.filter(pk__in=by_subject).order_by("received_at", "pk"))
    for gone in by_subject.keys() - {recording.pk for recording in recordings}:
        by_subject[gone].abandon()

    def keep_leases(*_progress: object) -> None:
        for lease in leases:
            with suppress(LeaseLost):  # One deleted take must not undo the work on the others.
                lease.extend()

    for plan, batch in _batches(recordings):
        try:
            heard = _listen(batch, plan, keep_leases)
        except Outage as outage:
            for recording in batch:
                by_subject[recording.pk].wait_out(outage)
            continue
        for recording, each in zip(batch, heard, strict=True):
            result = judge(recording, each)
            with suppress(LeaseLost), transaction.atomic():
                recording.campaign.lock()
                by_subject[recording.pk].finish()
                store(recording, result)
                if recording.speaker and not recording.source_id:
                    voices.summarise(recording.speaker)


def _batches(recordings: list[Recording]) -> Iterator[tuple[Plan, list[Recording]]]:
    for plan, alike in groupby(recordings, lambda r: plan_for(r.campaign, scheduling.permitted(r))):
        batch: list[Recording] = []
        for recording in alike:
            if batch and sum(each.duration_ms or 0 for each in [*batch, recording]) > LOADED_MS:
                yield plan, batch
                batch = []
            batch.append(recording)
        yield plan, batch


def _listen(batch: list[Recording], plan: Plan, beat: Callable[..., None]) -> list[ModelOutputs]:
    failed_at, why = _unavailable.get(plan, (float("-inf"), ""))
    try:
        if time.monotonic() - failed_at < MODEL_RETRY_S:
            time.sleep(0.5)  # Or a long backlog would keep the database busy saying so.
            raise ModelOutage("model", why)
        clips = [clip_of(recording) for recording in batch]
        return in_the_background(partial(run_models, clips, plan), beat)
    except ModelUnavailable as missing:
        _unavailable[plan] = time.monotonic(), str(missing)
        raise ModelOutage("model", str(missing)) from missing


class ModelOutage(Outage):
    retry_after_s = MODEL_RETRY_S


def clip_of(recording: Recording) -> Clip:
    with files.reading(recording.working_name) as file, wave.open(file, "rb") as audio:
        samples = np.frombuffer(audio.readframes(audio.getnframes()), "<i2")
    return Clip(samples, recording.measurement.figures["speech"])
