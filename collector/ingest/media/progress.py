"""Where a campaign's media stands, and the waiting for it to be fetched and checked."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack

from django.conf import settings
from django.db.models import Count, Q, QuerySet

from collector.checks.jobs import DEEP_CHECK, DROP_REUPLOAD, FAST_CHECK
from collector.ingest.media.models import Wanted
from collector.jobs import heartbeats
from collector.jobs.models import Job
from collector.jobs.supervisor import embedded_workers
from collector.recordings.models import Recording

POLL_S = 0.25
CHECKS = (FAST_CHECK, DEEP_CHECK, DROP_REUPLOAD)
OPEN = (Wanted.State.WAITING, Wanted.State.FETCHING)


def counts(wanted: QuerySet[Wanted]) -> Counter[str]:
    return Counter(dict(wanted.values_list("state").annotate(Count("pk"))))


def recordings_of(wanted: QuerySet[Wanted]) -> QuerySet[Recording]:
    return Recording.objects.filter(source__in=wanted.values("source"))


def checks_of(wanted: QuerySet[Wanted]) -> QuerySet[Job]:
    """Those still to do."""
    unfinished = Job.objects.filter(state__in=set(Job.State) - {Job.State.DONE})
    return unfinished.filter(kind__in=CHECKS, subject__in=recordings_of(wanted).values("pk"))


def see_through(wanted: QuerySet[Wanted], show: Callable[[int, int], None]) -> None:
    """Waits, and starts a worker for any lane that has work and nobody to do it.

    A check that waits out an outage, such as a missing model, is left to the server's workers.
    """
    started: set[str] = set()
    with ExitStack() as workers:
        while True:
            live = heartbeats.live_workers()
            served = [lane for lane in Job.LANES if live[lane] or lane in settings.LANES]
            # In this order, since a fetch makes its check before it ends.
            to_fetch = wanted.filter(state__in=OPEN).count()
            is_lively = Q(error="") | Q(attempts__gt=0)  # An outage uses up no attempt.
            checks = checks_of(wanted).filter(is_lively, lane__in=served)
            to_check = list(checks.exclude(state=Job.State.FAILED).values_list("lane", flat=True))
            if not to_fetch and not to_check:
                return
            show(to_fetch, len(to_check))
            for lane in {*to_check, *(["slow"] if to_fetch else [])} - started:
                if not live[lane]:
                    workers.enter_context(embedded_workers([lane]))
                    started.add(lane)
            time.sleep(POLL_S)
