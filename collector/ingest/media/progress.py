"""Counts where a campaign's media stands, and waits for it to be fetched and checked."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack

from django.conf import settings
from django.db.models import Count, Q, QuerySet

from collector.checks.jobs import DEEP_CHECK, DROP_REUPLOAD, FAST_CHECK
from collector.ingest.media.models import Wanted
from collector.jobs import heartbeats
from collector.jobs.lanes import SLOW
from collector.jobs.models import Job
from collector.jobs.supervisor import embedded_workers
from collector.recordings.models import Recording

POLL_S = 0.25
CHECKS = (FAST_CHECK, DEEP_CHECK, DROP_REUPLOAD)
OPEN = (Wanted.State.WAITING, Wanted.State.FETCHING)


def count_by_state(wanted: QuerySet[Wanted]) -> Counter[str]:
    return Counter(dict(wanted.values_list("state").annotate(Count("pk"))))


def recordings_of(wanted: QuerySet[Wanted]) -> QuerySet[Recording]:
    return Recording.objects.filter(source__in=wanted.values("source"))


def unfinished_checks(wanted: QuerySet[Wanted]) -> QuerySet[Job]:
    """Return the unfinished check jobs of these items' recordings."""
    unfinished = Job.objects.filter(state__in=set(Job.State) - {Job.State.DONE})
    return unfinished.filter(kind__in=CHECKS, subject__in=recordings_of(wanted).values("pk"))


def wait_until_done(wanted: QuerySet[Wanted], show: Callable[[int, int], None]) -> None:
    """Wait until the items are fetched and checked, starting a worker for any lane that needs one.

    `show` gets the numbers left to fetch and to check. A check that waits out an outage, such as a
    missing model, is left to the server's workers.
    """
    started: set[str] = set()
    with ExitStack() as workers:
        while True:
            live = heartbeats.live_workers()
            served = [lane for lane in Job.LANES if live[lane] or lane in settings.LANES]
            # In this order, since a fetch makes its check before it ends.
            to_fetch = wanted.filter(state__in=OPEN).count()
            not_in_outage = Q(error="") | Q(attempts__gt=0)  # An outage uses up no attempt.
            checks = unfinished_checks(wanted).filter(not_in_outage, lane__in=served)
            to_check = list(checks.exclude(state=Job.State.FAILED).values_list("lane", flat=True))
            if not to_fetch and not to_check:
                return
            show(to_fetch, len(to_check))
            for lane in {*to_check, *([SLOW] if to_fetch else [])} - started:
                if not live[lane]:
                    workers.enter_context(embedded_workers([lane]))
                    started.add(lane)
            time.sleep(POLL_S)
