"""The deep lane's job: listens to a batch of recordings, then stores each one's results."""

import time
import wave
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby

import numpy as np
from django.conf import settings
from django.db import transaction

from collector.campaigns.models import Campaign
from collector.checks.deep import choices, results, summaries
from collector.jobs.background import in_the_background
from collector.jobs.leases import Lease, LeaseLost
from collector.recordings import files
from collector.recordings.models import Recording
from collector.refusals import Outage
from qc.speech.clip import Clip
from qc.speech.listening import Heard, Plan, listen
from qc.weights import ModelUnavailable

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
        voices=bool(checks & {choices.TURNS, "second_voice", *choices.COMPARING}),
        turns_only=not checks & {"second_voice", *choices.COMPARING},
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
            result = results.judge(recording, each)
            with suppress(LeaseLost), transaction.atomic():
                recording.campaign.lock()
                by_subject[recording.pk].finish()
                results.store(recording, result)
                if recording.speaker and not recording.source_id:
                    summaries.summarise(recording.speaker)


def _batches(recordings: list[Recording]) -> Iterator[tuple[Plan, list[Recording]]]:
    for plan, alike in groupby(recordings, lambda r: plan_for(r.campaign, choices.permitted(r))):
        batch: list[Recording] = []
        for recording in alike:
            if batch and sum(each.duration_ms or 0 for each in [*batch, recording]) > LOADED_MS:
                yield plan, batch
                batch = []
            batch.append(recording)
        yield plan, batch


def _listen(batch: list[Recording], plan: Plan, beat: Callable[..., None]) -> list[Heard]:
    failed_at, why = _unavailable.get(plan, (float("-inf"), ""))
    try:
        if time.monotonic() - failed_at < MODEL_RETRY_S:
            time.sleep(0.5)  # Or a long backlog would keep the database busy saying so.
            raise ModelOutage("model", why)
        clips = [clip_of(recording) for recording in batch]
        return in_the_background(partial(listen, clips, plan), beat)
    except ModelUnavailable as missing:
        _unavailable[plan] = time.monotonic(), str(missing)
        raise ModelOutage("model", str(missing)) from missing


class ModelOutage(Outage):
    retry_after_s = MODEL_RETRY_S


def clip_of(recording: Recording) -> Clip:
    with files.reading(recording.working_name) as file, wave.open(file, "rb") as audio:
        samples = np.frombuffer(audio.readframes(audio.getnframes()), "<i2")
    return Clip(samples, recording.measurement.figures["speech"])
