"""Deletes a take: its rows at once, and its files by a job, which an outage cannot drop."""

from django.db import transaction
from django.db.models import F

from collector.checks import fingerprints
from collector.checks.deep.asking import DEEP_CHECK
from collector.checks.deep.summaries import summarise
from collector.checks.waiting import FAST_CHECK
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.recordings import credit, files
from collector.recordings.models import Recording, Tombstone


@transaction.atomic
def delete_take(recording: Recording) -> None:
    campaign = recording.campaign
    campaign.lock()
    tombstone, is_new = Tombstone.objects.get_or_create(
        uuid=recording.uuid,
        defaults={"campaign": campaign, "files": [recording.original_name, recording.working_name]},
    )
    if not is_new:
        return
    fingerprints.remove(recording)
    Job.objects.filter(kind__in=[FAST_CHECK, DEEP_CHECK], subject=recording.pk).delete()
    counted = campaign.pool.filter(stimulus=recording.stimulus_id or 0, recorded__gt=0)
    counted.update(recorded=F("recorded") - 1)
    recording.delete()
    if recording.speaker:
        credit.settle_speaker(recording.speaker)
        summarise(recording.speaker)
    queue.enqueue("erase_files", tombstone.pk)


def erase_files(lease: Lease) -> None:
    tombstone = Tombstone.objects.get(pk=lease.job.subject)
    for name in tombstone.files:
        files.delete(name)
    with transaction.atomic():
        lease.finish()
        tombstone.files = []
        tombstone.save(update_fields=["files"])
