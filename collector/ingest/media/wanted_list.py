"""Keeps the list of wanted media, and starts its jobs.

Only a few of a site's items have jobs at once, so that a channel never fills the lane.
"""

from collections.abc import Iterable
from itertools import islice

from django.db import transaction
from django.db.models import Q

from collector.ingest.jobs import FETCH_MEDIA
from collector.ingest.media import sheet
from collector.ingest.media.models import Run, Site, Wanted
from collector.ingest.media.sources import printable
from collector.jobs import queue

AT_ONCE = 4  # For each site, over all workers.
BATCH = 500
State = Wanted.State


def add_addresses(
    run: Run, members: Iterable[tuple[str, str]], domain: str, depth: int = 0
) -> None:
    """Add the new (address, part) pairs, and reopen those that may now turn out otherwise.

    An item is reopened at most once in each run.
    """
    again = [State.LISTED, State.FAILED, State.LIVE, *([State.SKIPPED] if run.rechecks else [])]
    remaining = iter(members)
    while batch := list(islice(remaining, BATCH)):
        rows = [
            Wanted(
                campaign_id=run.campaign_id,
                run=run,
                key=sheet.digest(address, part),
                address=address,
                part=part,
                site_id=sheet.site_of(address),
                domain=domain,
                depth=depth,
            )
            for address, part in batch
        ]
        hosts = sorted({str(row.site_id) for row in rows})
        with transaction.atomic():
            Site.objects.bulk_create([Site(host=host) for host in hosts], ignore_conflicts=True)
            list(Site.objects.select_for_update().filter(pk__in=hosts).order_by("pk"))
            Wanted.objects.bulk_create(rows, ignore_conflicts=True)
            named = Wanted.objects.filter(campaign=run.campaign_id, key__in=[r.key for r in rows])
            earlier = named.filter(run__lt=run.pk)
            earlier.filter(state__in=again).update(state=State.WAITING, cause="")
            earlier.filter(state__in=[State.WAITING, State.FETCHING]).update(domain=domain)
            earlier.update(run=run)
            for host in hosts:
                _start_next(host)


@transaction.atomic
def record_outcome(wanted: Wanted, state: str, cause: str = "") -> None:
    """Record an item's outcome, and start the next item of its site."""
    if wanted.site_id:
        Site.objects.select_for_update().get(pk=wanted.site_id)
    # A removal, or the fingerprint's verdict, can come before the fetch has ended.
    decided = Q(state=State.REMOVED) | Q(state=State.DUPLICATE, source__isnull=False)
    Wanted.objects.filter(~decided, pk=wanted.pk).update(state=state, cause=printable(cause, 500))
    if wanted.site_id:
        _start_next(wanted.site_id)


def _start_next(host: str) -> None:
    """Queue jobs for the site's waiting items, up to AT_ONCE. The caller holds the site's lock."""
    of_site = Wanted.objects.filter(site=host)
    room = max(0, AT_ONCE - of_site.filter(state=State.FETCHING).count())
    pks = list(
        of_site.filter(state=State.WAITING).order_by("pk").values_list("pk", flat=True)[:room]
    )
    Wanted.objects.filter(pk__in=pks).update(state=State.FETCHING)
    for pk in pks:
        queue.enqueue_next(FETCH_MEDIA, pk)
