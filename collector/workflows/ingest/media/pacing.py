"""Spaces the visits to a site, over all workers, and backs off when the site says so."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from collector.workflows.ingest.media.models import Site

FIRST_BACK_OFF_S, LONGEST_BACK_OFF_S = 60, 6 * 3600


def take_turn(host: str, pause_s: float) -> float:
    """0 if the caller may go ahead. Otherwise, the seconds until the next turn."""
    now, site = timezone.now(), Site.objects.filter(pk=host)
    if site.filter(next_at__lte=now).update(next_at=now + timedelta(seconds=pause_s)):
        return 0
    return max(0.01, (site.get().next_at - now).total_seconds())


def back_off(host: str, asked_s: int | None) -> int:
    """Returns how often in a row the site has refused."""
    site = Site.objects.filter(pk=host)
    site.filter(refusals__lt=1000).update(refusals=F("refusals") + 1)
    refusals = site.get().refusals
    wait_s = min(asked_s or FIRST_BACK_OFF_S * 2 ** (refusals - 1), LONGEST_BACK_OFF_S)
    until = timezone.now() + timedelta(seconds=wait_s)
    site.filter(next_at__lt=until).update(next_at=until)
    return refusals


def note_success(host: str) -> None:
    Site.objects.filter(pk=host, refusals__gt=0).update(refusals=0)
