"""Supplies a campaign's statistics.

A small campaign is counted on the spot. A large one is counted in the slow lane, and stored.
Until then it has only an outline.
"""

from collections.abc import Sequence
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
from collector.statistics import counts, funnel, outline, report, takes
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
    outline: Sequence[Table] = ()  # A few exact figures, while there are no tables.


def current(campaign: Campaign, language: str = "") -> Figures:
    """Return the figures of one language's code, or with none, of all languages together.

    It queues a count if the stored one is missing or stale.
    """
    language = language if language in _counted_apart(campaign) else ""
    if not campaign.recordings.all()[COUNTED_AT_ONCE:].exists():
        return Figures(count_now(campaign, language))
    # The jobs first: one that ends between the two reads then still leaves its figures.
    states = set(_jobs(campaign).values_list("state", flat=True))
    stored = Snapshot.objects.filter(campaign=campaign).first()
    busy, failed = bool(states & {Job.State.WAITING, Job.State.RUNNING}), Job.State.FAILED in states
    if stored and language and language not in stored.by_language:
        stored = None
    if not (busy or failed) and (not stored or timezone.now() - stored.counted_at > STALE_AFTER):
        queue_count(campaign)
        busy = True
    if not stored:
        return Figures([], None, busy, failed, outline.tables(campaign, language))
    tables = [Table(**each) for each in stored.by_language.get(language, stored.tables)]
    return Figures(tables, stored.counted_at, busy, failed)


def count_now(campaign: Campaign, language: str = "") -> list[Table]:
    """Count the campaign, whatever its size, and store nothing."""
    return _tables(campaign, language, takes.read(_accepted(campaign, language)))


@transaction.atomic
def queue_count(campaign: Campaign) -> None:
    """Queue a count of the campaign."""
    campaign.lock()
    queue.enqueue_next(STATISTICS, campaign.pk)


def count_campaign(lease: Lease) -> None:
    """Count the job's campaign and store its tables."""
    campaign, started = Campaign.objects.get(pk=lease.job.subject), timezone.now()
    every, counted = takes.read(_accepted(campaign), lease.extend), {}
    for code in "", *_counted_apart(campaign):
        lease.extend()
        spoken = every.in_language(code) if code else every
        counted[code] = [asdict(table) for table in _tables(campaign, code, spoken)]
    tables = counted.pop("")
    # It needs no lock on the campaign: `forget` and this both wait for the job's row.
    with transaction.atomic():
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


def _accepted(campaign: Campaign, language: str = "") -> QuerySet[Recording]:
    spoken = Q(language=language) if language else Q()
    return campaign.recordings.filter(spoken, status=Recording.Status.ACCEPTED)


def _tables(campaign: Campaign, language: str, spoken: takes.Takes) -> list[Table]:
    return [funnel.table(campaign, language), *report.tables(counts.count(campaign, spoken))]


def _jobs(campaign: Campaign) -> QuerySet[Job]:
    return Job.objects.filter(kind=STATISTICS, subject=campaign.pk)
