"""Supplies a campaign's statistics.

A small campaign is counted on the spot. A large one is counted in the slow lane, and stored.
"""

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.recordings.models import Recording
from collector.statistics import counts, funnel, report
from collector.statistics.jobs import STATISTICS
from collector.statistics.models import Snapshot
from collector.statistics.tables import Table

COUNTED_AT_ONCE = 500
STALE_AFTER = timedelta(minutes=15)


class Figures(NamedTuple):
    """A campaign's tables, and how the count behind them stands."""

    tables: list[Table]  # Empty until a large campaign's first count ends.
    counted_at: datetime | None = None  # Only for stored figures.
    is_counting: bool = False
    has_failed: bool = False


def current(campaign: Campaign, language: str = "") -> Figures:
    """Return the figures of one language's code, or with none, of all languages together.

    It queues a count if the stored one is missing or stale.
    """
    language = language if language in _counted_apart(campaign) else ""
    if not campaign.recordings.all()[COUNTED_AT_ONCE:].exists():
        return Figures(_count(campaign, language))
    # The jobs first: one that ends between the two reads then still leaves its figures.
    states = set(_jobs(campaign).values_list("state", flat=True))
    stored = Snapshot.objects.filter(campaign=campaign).first()
    busy, failed = bool(states & {Job.State.WAITING, Job.State.RUNNING}), Job.State.FAILED in states
    if stored and language and language not in stored.by_language:
        stored = None
    if not (busy or failed) and (not stored or timezone.now() - stored.counted_at > STALE_AFTER):
        queue_count(campaign)
        busy = True
    rows = stored.by_language.get(language, stored.tables) if stored else []
    tables = [Table(**each) for each in rows]
    return Figures(tables, stored.counted_at if stored else None, busy, failed)


@transaction.atomic
def queue_count(campaign: Campaign) -> None:
    """Queue a count of the campaign."""
    campaign.lock()
    queue.enqueue_next(STATISTICS, campaign.pk)


def count_campaign(lease: Lease) -> None:
    """Count the job's campaign and store its tables."""
    campaign, started = Campaign.objects.get(pk=lease.job.subject), timezone.now()
    counted = {
        code: [asdict(table) for table in _count(campaign, code, lease.extend)]
        for code in ["", *_counted_apart(campaign)]
    }
    tables = counted.pop("")
    with transaction.atomic():
        campaign.lock()
        lease.finish()
        Snapshot(campaign=campaign, tables=tables, by_language=counted, counted_at=started).save()


def forget(campaign: Campaign) -> None:
    """Delete the stored tables and any count under way, after a withdrawal."""
    # A count under way may have read the person already. Without its job it stores nothing.
    _jobs(campaign).delete()
    Snapshot.objects.filter(campaign=campaign).delete()


def _counted_apart(campaign: Campaign) -> list[str]:
    """Return the campaign's codes, unless it has only one language, whose figures are the whole."""
    codes = list(campaign.languages.values_list("code", flat=True))
    return codes if len(codes) > 1 else []


def _count(
    campaign: Campaign, language: str, progress: Callable[[], None] = lambda: None
) -> list[Table]:
    spoken = Q(language=language) if language else Q()
    accepted = campaign.recordings.filter(spoken, status=Recording.Status.ACCEPTED)
    tables = report.tables(counts.count(campaign, accepted, 1, progress))
    return [funnel.table(campaign, language), *tables]


def _jobs(campaign: Campaign) -> QuerySet[Job]:
    return Job.objects.filter(kind=STATISTICS, subject=campaign.pk)
