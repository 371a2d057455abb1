"""Runs the job for one address: waits its turn, visits it, and records the outcome.

Visits to a site are spaced over all workers, and back off when the site says so.
"""

import logging
import shutil
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error, transaction
from django.db.models import F
from django.utils import timezone

from collector.core.refusals import Gone, Outage
from collector.ingest.jobs import FETCH_MEDIA
from collector.ingest.media import wanted_list
from collector.ingest.media.models import Site, Wanted
from collector.ingest.media.outcomes import NotAdded, SlowDown, TemporaryFailure
from collector.ingest.media.sheet import NO_YT_DLP, can_fetch
from collector.jobs import queue
from collector.jobs.lanes import SLOW
from collector.jobs.leases import Lease, LeaseLost

FIRST_BACK_OFF_S, LONGEST_BACK_OFF_S = 60, 6 * 3600

TRIES = 4  # Fewer than a job's attempts, so that none is set aside while it holds a site's place.
PATIENT_REFUSALS = 8
State = Wanted.State

log = logging.getLogger(__name__)


def fetch(lease: Lease) -> None:
    """Visit the job's address, unless it is settled, out of tries or has to wait."""
    wanted = Wanted.objects.select_related("run", "campaign").filter(pk=lease.job.subject).first()
    if wanted is None:
        return lease.abandon()
    if wanted.state != State.FETCHING:
        return _finish(lease, wanted, wanted.state, wanted.cause)
    if lease.job.attempts > TRIES:
        return _finish(lease, wanted, State.FAILED, lease.job.error or "its worker kept stopping")
    if not can_fetch():
        return _finish(lease, wanted, State.FAILED, f"A worker cannot fetch it. {NO_YT_DLP}")
    if queue.due().filter(lane=SLOW).exclude(kind=FETCH_MEDIA).exists():
        return _postpone(lease, 1)  # Somebody waits for a release or an import.
    if wait_s := _take_turn(str(wanted.site_id), wanted.run.pause_s):
        return _postpone(lease, wait_s)
    return _visit(lease, wanted)


def _visit(lease: Lease, wanted: Wanted) -> None:
    """Visit the address, then finish, retry or postpone the job by what came of it."""
    from collector.ingest.media.visits import visit

    host, cause = str(wanted.site_id), ""
    try:
        state = visit(wanted, _download_folder(wanted), lease.extend)
    except NotAdded as outcome:
        state, cause = outcome.state, str(outcome)
    except Gone as gone:
        state, cause = State.REMOVED, str(gone)
    except TemporaryFailure as failure:
        if (
            isinstance(failure, SlowDown)
            and _back_off(host, failure.retry_after_s) <= PATIENT_REFUSALS
        ):
            return _postpone(lease, 0)
        if lease.job.attempts < TRIES:
            return lease.fail(str(failure))
        return _finish(lease, wanted, State.FAILED, f"{failure} (tried {TRIES} times)")
    except (LeaseLost, Outage, Error, OSError):
        raise
    except Exception as error:  # An extractor can raise anything at a page that has changed.
        log.exception("Media item %s failed.", wanted.pk)
        state, cause = State.FAILED, f"{type(error).__name__}: {error}"
    _reset_refusals(host)
    return _finish(lease, wanted, state, cause)


def _take_turn(host: str, pause_s: float) -> float:
    """Claim the site's next turn and return 0, or return the seconds until that turn."""
    now, site = timezone.now(), Site.objects.filter(pk=host)
    if site.filter(next_at__lte=now).update(next_at=now + timedelta(seconds=pause_s)):
        return 0
    return max(0.01, (site.get().next_at - now).total_seconds())


def _back_off(host: str, asked_s: int | None) -> int:
    """Put off the site's next turn, and return how often in a row it has refused."""
    site = Site.objects.filter(pk=host)
    site.filter(refusals__lt=1000).update(refusals=F("refusals") + 1)
    refusals = site.get().refusals
    wait_s = min(asked_s or FIRST_BACK_OFF_S * 2 ** (refusals - 1), LONGEST_BACK_OFF_S)
    until = timezone.now() + timedelta(seconds=wait_s)
    site.filter(next_at__lt=until).update(next_at=until)
    return refusals


def _reset_refusals(host: str) -> None:
    Site.objects.filter(pk=host, refusals__gt=0).update(refusals=0)


def _postpone(lease: Lease, seconds: float) -> None:
    """Put the job off as an outage with no message, which costs no attempt and shows no error."""
    pause = Outage("pace", "")
    pause.retry_after_s = seconds  # type: ignore[assignment]
    lease.wait_out(pause)


def _finish(lease: Lease, wanted: Wanted, state: str, cause: str) -> None:
    """Delete the downloads, finish the job and record the item's outcome."""
    shutil.rmtree(_download_folder(wanted), ignore_errors=True)
    with transaction.atomic():
        lease.finish()
        wanted_list.record_outcome(wanted, state, cause)


def _download_folder(wanted: Wanted) -> Path:
    return settings.DATA_DIR / "downloads" / f"{wanted.campaign_id}-{wanted.key[:32]}"
