"""Drafts recordings again with the campaign's recogniser, and runs none of the other models."""

from django.db import transaction
from django.db.models import QuerySet

from collector.campaigns.models import Campaign
from collector.checks import drafting, scheduling, working_copies
from collector.checks.deep_lane import ModelOutage
from collector.checks.jobs import REDRAFT
from collector.checks.models import Draft
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.recognisers import catalogue
from collector.recordings.models import Recording
from qc.weights import ModelUnavailable


def queue_all(lease: Lease) -> None:
    """Run the job that queues a new draft of all that nobody has edited in a campaign."""
    campaign, after = Campaign.objects.get(pk=lease.job.subject), 0
    pks = scheduling.redraftable(campaign).order_by("pk").values_list("pk", flat=True)
    while batch := list(pks.filter(pk__gt=after)[: scheduling.BATCH]):
        lease.extend()
        after = batch[-1]
        with transaction.atomic():
            campaign.lock()
            Job.objects.filter(kind=REDRAFT, subject__in=batch).delete()
            queue.enqueue_all(REDRAFT, batch, gives_way=True)
    lease.finish()


def redraft(lease: Lease) -> None:
    """Run the job that drafts one recording again, unless it has been edited meanwhile."""
    recording = Recording.objects.filter(pk=lease.job.subject).first()
    name = recording and drafting.recogniser_for(recording)
    if not (recording and name and _is_due(recording, name).exists()):
        lease.abandon()
        return
    campaign, clip = recording.campaign, working_copies.load_clip(recording)
    try:
        [transcript] = catalogue.transcribe(campaign, name, [recording], [clip], lease.extend)
    except ModelUnavailable as missing:
        raise ModelOutage("model", str(missing)) from missing
    assert transcript
    reading = drafting.read(recording, transcript)
    with transaction.atomic():
        campaign.lock()
        lease.finish()
        if _is_due(recording, name).exists():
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


def _is_due(recording: Recording, name: str) -> QuerySet[Recording]:
    due = scheduling.redraftable(recording.campaign).filter(pk=recording.pk)
    return due.exclude(draft__model=name)
