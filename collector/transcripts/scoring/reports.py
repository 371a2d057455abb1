"""Keeps the Scores page's figures, and counts again when what they rest on has changed."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import Count, Sum
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.transcripts.jobs import SCORE_REPORT
from collector.transcripts.models import GoldSet
from collector.transcripts.scoring import error_counts, figures, references
from collector.transcripts.scoring.models import Report, System
from collector.transcripts.scoring.systems import queue_transcription, untranscribed

AT_ONCE_CLIPS, AT_ONCE_MS = 200, 3_600_000  # Any more is counted by a worker.


def current(
    campaign: Campaign, gold_set: GoldSet | None, systems: list[System]
) -> tuple[Report, bool]:
    """Return the latest report, and whether a newer one is being counted.

    The draft must be the first of `systems`.
    """
    choice = f"{gold_set.pk if gold_set else ''}:{','.join(str(each.pk) for each in systems)}"
    report, _ = campaign.score_reports.get_or_create(choice=choice, gold_set=gold_set)
    if report.stamp == _stamp(report, systems):
        return report, False
    verified = references.verified(campaign, gold_set)
    lengths = verified.values_list("recording__duration_ms", flat=True)[: AT_ONCE_CLIPS + 1]
    if len(lengths) <= AT_ONCE_CLIPS and sum(filter(None, lengths)) <= AT_ONCE_MS:
        _count(report, lambda: None)
        return report, False
    if (
        not Job.objects.filter(kind=SCORE_REPORT, subject=report.pk)
        .exclude(state=Job.State.DONE)
        .exists()
    ):
        with transaction.atomic():
            campaign.lock()
            queue.enqueue_next(SCORE_REPORT, report.pk)
    return report, True


def count_report(lease: Lease) -> None:
    """Count the job's report."""
    if report := Report.objects.filter(pk=lease.job.subject).first():
        _count(report, lease.extend)
    lease.finish()


def _stamp(report: Report, systems: list[System]) -> str:
    """Return a string that changes when anything that the report rests on does."""
    campaign = report.campaign
    verified = references.verified(campaign, report.gold_set)
    state = verified.aggregate(Count("version"), Sum("version"))
    merged = campaign.speakers.filter(merged_into__isnull=False).count()
    # The day is there for what leaves no other mark, such as a corrected profile.
    versions, day = [each.version for each in systems], timezone.localdate()
    return f"{list(state.values())} {versions} {merged} {list(figures.groupings(campaign))} {day}"


def _count(report: Report, progress: Callable[[], None]) -> None:
    """Store the report's figures, and queue each model that has recordings left to transcribe."""
    campaign, pks = report.campaign, report.choice.partition(":")[2].split(",")
    systems = list(campaign.systems.filter(pk__in=pks))
    report.stamp = _stamp(report, systems)  # First, so that a change meanwhile is not missed.
    verified = references.verified(campaign, report.gold_set)
    for system in systems:
        error_counts.recount(system, verified, progress)
        if system.model and not system.error and untranscribed(system).exists():
            queue_transcription(system)
    columns = [figures.stored_column(system, verified) for system in systems]
    report.figures = figures.compute(campaign, verified, columns, figures.groupings(campaign))
    Report.objects.filter(pk=report.pk).update(stamp=report.stamp, figures=report.figures)
