"""Gives a time that has surely passed, for jobs that erase what has grown old."""

from datetime import datetime, timedelta
from itertools import pairwise

from django.db import transaction
from django.utils import timezone

from collector.jobs.models import ClockReading

READINGS = 3
APART = timedelta(hours=20)  # Under a day, since daily jobs do not start on the dot.


@transaction.atomic
def confirmed_time(fallback: datetime) -> datetime:
    """Read the clock, and return the earliest of its readings on the last three days of asking.

    That is about two days ago, and a clock that has jumped ahead moves it only by staying there for
    as long. `fallback` is any earlier reading, and stands in until there are three.
    """
    now = timezone.now()
    latest = list(ClockReading.objects.order_by("-pk")[:READINGS])
    if not latest or abs(now - latest[0].at) >= APART:
        latest = [ClockReading.objects.create(at=now), *latest][:READINGS]
        ClockReading.objects.filter(pk__lt=latest[-1].pk).delete()
    times = [now, *(reading.at for reading in latest)]
    # Workers that ask at the same moment each store a reading, and those count as one.
    days = 1 + sum(abs(one.at - other.at) >= APART for one, other in pairwise(latest))
    return min(times if days == READINGS else [*times, fallback])
