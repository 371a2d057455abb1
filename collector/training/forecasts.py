"""Tells the Train page how much each language's model would learn from.

A small campaign is divided on the spot. A large one is divided in the slow lane, and stored.
"""

import time
from typing import Any

from django.db import transaction

from collector.campaigns.models import Campaign
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.training import speakers
from collector.training.jobs import FORECAST
from collector.training.models import Forecast
from collector.transcripts.models import Transcript

DIVIDED_AT_ONCE = 5000  # Recordings.
STALE_AFTER_S = 15 * 60


def current(campaign: Campaign, language: str) -> tuple[dict[str, Any] | None, bool]:
    """Return a language's sizes, if they are known yet, and whether they are being counted."""
    if not campaign.recordings.all()[DIVIDED_AT_ONCE:].exists():
        return speakers.divide(campaign, language).sizes(), False
    # The jobs first: one that ends between the two reads then still leaves its figures.
    jobs = Job.objects.filter(kind=FORECAST, subject=campaign.pk)
    is_counting = jobs.exclude(state=Job.State.DONE).exists()
    stored = Forecast.objects.filter(campaign=campaign).first()
    if not (is_counting or (stored and stored.stamp == _stamp(campaign))):
        with transaction.atomic():
            campaign.lock()
            queue.enqueue_next(FORECAST, campaign.pk)
        is_counting = True
    return stored.sizes.get(language) if stored else None, is_counting


def count(lease: Lease) -> None:
    """Divide each language of the job's campaign, and store the sizes."""
    campaign, sizes = Campaign.objects.get(pk=lease.job.subject), {}
    stamp = _stamp(campaign)  # First, so that a change meanwhile is not missed.
    for language in campaign.languages.all():
        lease.extend()
        sizes[language.code] = speakers.divide(campaign, language.code).sizes()
    with transaction.atomic():
        lease.finish()
        Forecast(campaign=campaign, sizes=sizes, stamp=stamp).save()


def _stamp(campaign: Campaign) -> str:
    """Return a string that changes with the text and the splits, and in time for all else."""
    rows: list[Any] = [
        campaign.transcripts.filter(state=Transcript.State.VERIFIED),
        campaign.sources,
        campaign.gold_sets,
        campaign.releases,
        campaign.trained_models,
    ]
    codes = list(campaign.languages.values_list("code", flat=True))
    return f"{[each.count() for each in rows]} {codes} {time.time() // STALE_AFTER_S}"
