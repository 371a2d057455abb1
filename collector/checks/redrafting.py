"""Drafts recordings again with their language's recogniser, and runs none of the other models."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from collector.campaigns.models import Campaign, Language
from collector.checks import drafting, scheduling, working_copies
from collector.checks.deep_lane import ModelOutage, fitting_in_memory
from collector.checks.jobs import REDRAFT
from collector.checks.models import Draft
from collector.core.refusals import Outage
from collector.jobs import queue
from collector.jobs.leases import Lease, LeaseLost, keep
from collector.jobs.models import Job
from collector.recognisers import catalogue
from collector.recordings.models import Recording
from qc.weights import ModelUnavailable


def queue_all(lease: Lease) -> None:
    """Run the job that queues a new draft of all that nobody has edited in a campaign."""
    campaign = Campaign.objects.get(pk=lease.job.subject)
    _queue(campaign, scheduling.redraftable(campaign), lease)


def queue_language(lease: Lease) -> None:
    """Run the job that queues a new draft of all that nobody has edited in one language."""
    if not (language := Language.objects.filter(pk=lease.job.subject).first()):
        return lease.abandon()
    campaign = language.campaign
    _queue(campaign, scheduling.redraftable(campaign).filter(language=language.code), lease)


def _queue(campaign: Campaign, recordings: QuerySet[Recording], lease: Lease) -> None:
    pks, after = recordings.order_by("pk").values_list("pk", flat=True), 0
    while batch := list(pks.filter(pk__gt=after)[: scheduling.BATCH]):
        lease.extend()
        after = batch[-1]
        with transaction.atomic():
            campaign.lock()
            Job.objects.filter(kind=REDRAFT, subject__in=batch).delete()
            queue.enqueue_all(REDRAFT, batch, gives_way=True)
    lease.finish()


def redraft(leases: list[Lease]) -> None:
    """Run the jobs that draft recordings again, passing over those that were edited meanwhile."""
    lease_of: dict[int, Lease] = {}
    due, found = defaultdict(list), Recording.objects.select_related("campaign", "measurement")
    for lease in leases:
        recording = found.filter(pk=lease.job.subject).exclude(pk__in=lease_of).first()
        name = recording and drafting.recogniser_for(recording)
        if recording and name and _is_due(recording, name):
            lease_of[recording.pk] = lease
            due[recording.campaign_id, name].append(recording)
        else:
            lease.abandon()
    for (_campaign, name), recordings in due.items():
        for batch in fitting_in_memory(recordings):
            try:
                _redraft_batch(batch, name, lease_of)
            except Outage as outage:
                for recording in batch:
                    lease_of[recording.pk].wait_out(outage)


def _redraft_batch(batch: list[Recording], name: str, lease_of: dict[int, Lease]) -> None:
    campaign, heartbeat = batch[0].campaign, partial(keep, [*lease_of.values()])
    clips = [working_copies.load_clip(recording) for recording in batch]
    try:
        drafts = catalogue.transcribe(campaign, name, batch, clips, heartbeat)
    except ModelUnavailable as missing:
        raise ModelOutage("model", str(missing)) from missing
    for recording, draft in zip(batch, drafts, strict=True):
        assert draft
        reading = drafting.read(recording, draft)
        with suppress(LeaseLost), transaction.atomic():
            drafting.lock(recording)
            lease_of[recording.pk].finish()
            if _is_due(recording, name):
                drafting.store(recording, reading)
                drafting.update_speaker(recording)


def screen_stored(lease: Lease) -> None:
    """Run the job that throws away the faulty drafts that an earlier version stored."""
    campaign, after = Campaign.objects.get(pk=lease.job.subject), 0
    drafted = campaign.recordings.filter(draft__kind=Draft.Kind.MACHINE).exclude(draft__text="")
    drafted = drafted.select_related("draft").order_by("pk")
    while batch := list(drafted.filter(pk__gt=after)[: scheduling.BATCH]):
        after = batch[-1].pk
        for recording in batch:
            lease.extend()
            if drafting.is_faulty(recording, recording.draft):
                with transaction.atomic():
                    campaign.lock()
                    if drafting.discard_if_faulty(recording):
                        drafting.update_speaker(recording)
    lease.finish()


def _is_due(recording: Recording, name: str) -> bool:
    due = scheduling.redraftable(recording.campaign).filter(pk=recording.pk)
    return due.exclude(draft__model=name).exists()
