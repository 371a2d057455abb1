"""Runs the deep checks on a batch of recordings, and stores each one's results.

The models' outputs become flags, a draft, turns and a voice embedding, which replace those of any
earlier check. An import's captions are aligned to its turns.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction

from collector.checks import drafting, scheduling, voices, working_copies
from collector.checks.jobs import REDRAFT
from collector.checks.models import Draft, Embedding, Estimate, Turn
from collector.core.refusals import Outage
from collector.jobs import queue
from collector.jobs.background import in_the_background
from collector.jobs.leases import Lease, LeaseLost, keep
from collector.recognisers import catalogue
from collector.recordings.models import Recording, set_flag
from qc.captions.alignment import align_captions
from qc.captions.fit import misfit
from qc.flags import COMPARE_VOICES, Stage, raised_by
from qc.rules import Finding
from qc.speech import gender, pipeline, quality
from qc.speech.pipeline import ModelOutputs, Plan, run_models
from qc.speech.transcript import Transcript
from qc.speech.voices import Voice
from qc.weights import ModelUnavailable

MODEL_RETRY_S = 60
LOADED_MS = 30 * 60_000  # The most audio in memory, unless one recording is longer.
# The last failure to get each plan's models, so that a backlog does not ask the hub job by job.
_unavailable: dict[tuple[int, Plan], tuple[float, str]] = {}


@dataclass(frozen=True)
class Result:
    """The models' outputs for one recording, and what its permitted checks found in them."""

    outputs: ModelOutputs
    checks: set[str]
    findings: list[Finding]
    reading: drafting.Reading | None
    supplied: Transcript | None = None  # Another system's draft, if that is what was read.
    aligned: list[list[Any]] | None = None  # The captions' pieces.


class ModelOutage(Outage):
    """A model that cannot be loaded now. Its jobs wait, and use up no attempts."""

    retry_after_s = MODEL_RETRY_S


def check(leases: list[Lease]) -> None:
    """Run the deep checks on the leased recordings, and commit each result by itself."""
    by_subject = {lease.job.subject: lease for lease in leases}
    found = Recording.objects.select_related(
        "campaign", "consent", "speaker", "stimulus", "measurement", "origin"
    )
    recordings = list(found.filter(pk__in=by_subject).order_by("pk"))
    for gone in by_subject.keys() - {recording.pk for recording in recordings}:
        by_subject[gone].abandon()

    for plan, batch in _batches(recordings):
        try:
            outputs = _run_batch(batch, plan, partial(keep, leases))
        except Outage as outage:
            for recording in batch:
                by_subject[recording.pk].wait_out(outage)
            continue
        for recording, each in zip(batch, outputs, strict=True):
            result = _build_result(recording, each)
            with suppress(LeaseLost), transaction.atomic():
                drafting.lock(recording)
                by_subject[recording.pk].finish()
                _store(recording, result)
                if recording.speaker and not recording.source_id:
                    voices.summarise(recording.speaker)


def _batches(recordings: list[Recording]) -> Iterator[tuple[Plan, list[Recording]]]:
    """Yield groups of one campaign's recordings that share a plan and fit in memory together."""
    groups = defaultdict(list)
    for recording in recordings:
        groups[recording.campaign_id, _plan_for(recording)].append(recording)
    for (_campaign, plan), alike in groups.items():
        for batch in fitting_in_memory(alike):
            yield plan, batch


def fitting_in_memory(recordings: Iterable[Recording]) -> Iterator[list[Recording]]:
    batch: list[Recording] = []
    for recording in recordings:
        if batch and sum(each.duration_ms or 0 for each in [*batch, recording]) > LOADED_MS:
            yield batch
            batch = []
        batch.append(recording)
    yield batch


def _plan_for(recording: Recording) -> Plan:
    """Return the plan of models that a recording's checks need."""
    campaign, checks = recording.campaign, scheduling.permitted_checks(recording)
    needs_words = "transcript" in checks and not drafting.supplied(recording)
    recogniser = drafting.recogniser_for(recording) if needs_words else None
    is_unheard = "wrong_language" in checks and not (
        recogniser and catalogue.is_whisper(recogniser)
    )
    return Plan(
        language=recording.language,
        speech_model=recogniser or "",
        voice_model=campaign.voice_model or settings.VOICE_MODEL,
        language_model=catalogue.default_whisper() if is_unheard else "",
        words=recogniser is not None,
        voices=bool(checks & {scheduling.TURNS, "second_voice", *COMPARE_VOICES}),
        turns_only=not checks & {"second_voice", *COMPARE_VOICES},
        gender="gender_mismatch" in checks,
        quality="quality" in checks,
    )


def _run_batch(
    batch: list[Recording], plan: Plan, heartbeat: Callable[..., None]
) -> list[ModelOutputs]:
    """Run the plan's models on a batch, or raise ModelOutage if one is unavailable."""
    campaign = batch[0].campaign
    failed_at, why = _unavailable.get((campaign.pk, plan), (float("-inf"), ""))
    try:
        if time.monotonic() - failed_at < MODEL_RETRY_S:
            time.sleep(0.5)  # Or a long backlog would keep the database busy saying so.
            raise ModelOutage("model", why)
        located = replace(plan, speech_model=catalogue.locate(campaign, plan.speech_model))
        clips = [working_copies.load_clip(recording) for recording in batch]
        outputs = in_the_background(partial(run_models, clips, located), heartbeat)
    except ModelUnavailable as missing:
        _unavailable[campaign.pk, plan] = time.monotonic(), str(missing)
        raise ModelOutage("model", str(missing)) from missing
    return [
        replace(
            each, transcript=each.transcript and catalogue.named(each.transcript, plan.recogniser)
        )
        for each in outputs
    ]


def _build_result(recording: Recording, outputs: ModelOutputs) -> Result:
    """Derive a recording's findings from the models' outputs.

    This is slow, so it runs before the transaction that stores the result.
    """
    checks = scheduling.permitted_checks(recording)
    language, voiced_s = recording.language, (recording.voiced_ms or 0) / 1000
    wordless = replace(outputs, transcript=None, spoken=outputs.spoken or outputs.transcript)
    # Flags are shown in the order of storing, and a reviewer should see a second voice first.
    heard = pipeline.findings(wordless, language, voiced_s)
    found: list[Finding | None] = [*heard[::-1]]
    said = recording.speaker.gender if recording.speaker else None
    if outputs.gender and said in ("female", "male") and said != outputs.gender:
        found.append(Finding("gender_mismatch", False, {"said": said, "heard": outputs.gender}))
    aligned = None
    if scheduling.ALIGN in checks:
        aligned, caption_finding = _align_captions(recording, outputs.voice)
        found.append(caption_finding)
    findings = [each for each in found if each and each.name in checks]
    supplied = drafting.supplied(recording)
    transcript = supplied or outputs.transcript
    reading = drafting.read(recording, transcript) if transcript else None
    return Result(outputs, checks, findings, reading, supplied, aligned)


def _align_captions(
    recording: Recording, voice: Voice | None
) -> tuple[list[list[Any]], Finding | None]:
    """Return an import's captions cut at its turns, and a finding if they misfit the speech.

    The turns are those of `voice` or, without one, those that came with the import.
    """
    words, speech = recording.origin.words, recording.measurement.figures["speech"]
    duration_s = (recording.duration_ms or 0) / 1000
    found = voice.turns if voice else recording.turns.values_list("start_s", "end_s", "label")
    turns = [(start, end, str(label)) for start, end, label in found]
    return align_captions(words, turns, speech, duration_s), misfit(words, speech, duration_s)


def _store(recording: Recording, result: Result) -> None:
    """Replace a recording's earlier deep results. Text and turns that were imported stay."""
    outputs = result.outputs
    # A flag that is found again stays, with the time when it was first raised.
    again = {finding.name for finding in result.findings} | (result.checks & drafting.ON_WORDS)
    recording.flags.filter(name__in=raised_by(Stage.DEEP)).exclude(name__in=again).delete()
    origin = scheduling.origin_of(recording)
    if not origin.has_turns:
        recording.turns.all().delete()
    for model in (Embedding, Estimate):
        model.objects.filter(recording=recording).delete()
    for finding in result.findings:
        set_flag(recording.pk, finding.name, finding)
    Estimate.objects.create(
        recording=recording,
        quality=outputs.quality,
        quality_model=quality.MODEL if outputs.quality is not None else "",
        gender=outputs.gender or "",
        gender_model=gender.MODEL if outputs.gender else "",
    )
    _store_words(recording, result)
    if result.aligned is not None:
        _store_captions(recording, result.aligned)
    if outputs.voice:
        _store_voice(recording, outputs.voice, result.checks)


def _store_words(recording: Recording, result: Result) -> None:
    """Store the draft, unless another system's came or went while the models ran."""
    supplied = drafting.supplied(recording)
    if result.reading and supplied == result.supplied:
        drafting.store(recording, result.reading, is_supplied=bool(supplied))
    elif "transcript" not in result.checks and not supplied:
        drafting.discard(recording)
    elif not supplied:  # The recogniser has been stopped.
        drafting.discard_if_faulty(recording)
    if drafted := result.outputs.transcript:
        recording.campaign.refresh_from_db(fields=["recogniser"])
        if drafted.model != catalogue.for_recording(recording):  # It was changed meanwhile.
            queue.enqueue_next(REDRAFT, recording.pk)


def _store_captions(recording: Recording, pieces: list[list[Any]]) -> None:
    aligned = {"pieces": pieces, "text": " ".join(piece[2] for piece in pieces)}
    new = {"kind": Draft.Kind.CAPTIONS, "model": "captions", **aligned}
    Draft.objects.update_or_create(recording=recording, defaults=aligned, create_defaults=new)


def _store_voice(recording: Recording, voice: Voice, checks: set[str]) -> None:
    """Store the turns and the embedding, each only if a permitted check uses it."""
    if scheduling.TURNS in checks:
        Turn.objects.bulk_create(
            Turn(recording=recording, model=voice.model, start_s=start, end_s=end, label=label)
            for start, end, label in voice.turns
        )
    if checks & COMPARE_VOICES and voice.embedding is not None:
        vector = voice.embedding.astype("<f4").tobytes()
        Embedding.objects.create(recording=recording, model=voice.model, vector=vector)
