"""Keeps the Scores page's figures, and counts again when what they rest on has changed."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.transcripts.jobs import SCORE_REPORT
from collector.transcripts.scoring import figures, references
from collector.transcripts.scoring.models import Report, System
from collector.transcripts.scoring.references import Basis
from collector.transcripts.scoring.systems import queue_transcription, untranscribed

AT_ONCE_CLIPS, AT_ONCE_MS = 200, 3_600_000  # Any more is counted by a worker.


def current(basis: Basis, systems: list[System]) -> tuple[Report, bool]:
    """Return the latest report, and whether a newer one is being counted.

    The draft must be the first of `systems`.
    """
    campaign, gold = basis.campaign, basis.gold_set.pk if basis.gold_set else ""
    pks = ",".join(str(each.pk) for each in systems)
    report, _ = campaign.score_reports.get_or_create(
        choice=f"{basis.against},{basis.split},{gold},{basis.normaliser},{basis.language}:{pks}",
        defaults=basis.scope | {"normaliser": basis.normaliser},
    )
    if report.stamp == _stamp(basis, systems):
        return report, False
    lengths = references.recordings(basis).values_list("duration_ms", flat=True)
    lengths = lengths[: AT_ONCE_CLIPS + 1]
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


def _stamp(basis: Basis, systems: list[System]) -> str:
    """Return a string that changes when anything that a report rests on does."""
    campaign = basis.campaign
    found: QuerySet[Any] = references.recordings(basis)
    sums = [Count("pk"), Sum("pk")]
    if basis.is_verified:
        found = references.verified(basis)
        sums.append(Sum("version"))
    state = found.aggregate(*sums)
    merged = campaign.speakers.filter(merged_into__isnull=False).count()
    # The day is there for what leaves no other mark, such as a corrected profile.
    versions, day = [each.version for each in systems], timezone.localdate()
    return f"{list(state.values())} {versions} {merged} {list(figures.groupings(campaign))} {day}"


def _count(report: Report, progress: Callable[[], None]) -> None:
    """Store the report's figures, and queue each model that has clips left to transcribe."""
    campaign, pks = report.campaign, report.choice.partition(":")[2].split(",")
    systems = list(campaign.systems.filter(pk__in=pks))
    basis = references.basis_of(campaign, report, report.normaliser)
    report.stamp = _stamp(basis, systems)  # First, so that a change meanwhile is not missed.
    clips = references.passages(basis)
    columns = [figures.stored_column(system, basis, clips, progress) for system in systems]
    for system in systems:
        if system.model and not system.error and untranscribed(system):
            queue_transcription(system)
    report.figures = figures.compute(basis, clips, columns, figures.groupings(campaign))
    Report.objects.filter(pk=report.pk).update(stamp=report.stamp, figures=report.figures)
