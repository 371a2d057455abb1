"""Asks for checks and reports on them, without loading the audio libraries."""

from django.db.models import Q, QuerySet

from collector.campaigns.models import Campaign
from collector.jobs import queue
from collector.jobs.models import Job
from collector.recordings.models import Recording

FAST_CHECK = "fast_check"


def request_first_check(recording: Recording) -> None:
    # An import can be hours long, and no speaker should wait behind it.
    queue.enqueue_all(FAST_CHECK, [recording.pk], lane="slow" if recording.source_id else "fast")


def stuck_checks(campaign: Campaign) -> QuerySet[Job]:
    pending = campaign.recordings.filter(status=Recording.Status.PENDING)
    troubled = Q(state=Job.State.FAILED) | Q(state=Job.State.WAITING) & ~Q(error="")
    return Job.objects.filter(troubled, kind=FAST_CHECK, subject__in=pending.values("pk"))
