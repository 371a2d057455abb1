"""The job for one address: waits its turn, visits it, and records what came of that."""

import logging
import shutil
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings
from django.db import Error, transaction

from collector.jobs import queue
from collector.jobs.leases import Lease, LeaseLost
from collector.refusals import Gone, Outage
from collector.workflows.ingest.media import pacing, wanting
from collector.workflows.ingest.media.models import Wanted
from collector.workflows.ingest.media.outcomes import PassedOver, SlowDown, Temporary

TRIES = 4  # Fewer than a job's attempts, so that none is set aside while it holds a site's place.
PATIENT_REFUSALS = 8
NO_YT_DLP = "Addresses need yt-dlp. In Batao's folder, run: pip install '.[media]'"
State = Wanted.State

log = logging.getLogger(__name__)


def can_fetch() -> bool:
    return find_spec("yt_dlp") is not None


def fetch(lease: Lease) -> None:
    wanted = Wanted.objects.select_related("run", "campaign").filter(pk=lease.job.subject).first()
    if wanted is None:
        return lease.abandon()
    if wanted.state != State.FETCHING:
        return _end(lease, wanted, wanted.state, wanted.cause)
    if lease.job.attempts > TRIES:
        return _end(lease, wanted, State.FAILED, lease.job.error or "its worker kept stopping")
    if not can_fetch():
        return _end(lease, wanted, State.FAILED, f"A worker cannot fetch it. {NO_YT_DLP}")
    if queue.due().filter(lane="slow").exclude(kind=wanting.FETCH).exists():
        return _postpone(lease, 1)  # Somebody waits for a release or an import.
    if wait_s := pacing.take_turn(str(wanted.site_id), wanted.run.pause_s):
        return _postpone(lease, wait_s)
    return _visit(lease, wanted)


def _visit(lease: Lease, wanted: Wanted) -> None:
    from collector.workflows.ingest.media.visiting import visit

    host, cause = str(wanted.site_id), ""
    try:
        state = visit(wanted, _folder(wanted), lease.extend)
    except PassedOver as outcome:
        state, cause = outcome.state, str(outcome)
    except Gone as gone:
        state, cause = State.REMOVED, str(gone)
    except Temporary as trouble:
        if (
            isinstance(trouble, SlowDown)
            and pacing.back_off(host, trouble.retry_after_s) <= PATIENT_REFUSALS
        ):
            return _postpone(lease, 0)
        if lease.job.attempts < TRIES:
            return lease.fail(str(trouble))
        return _end(lease, wanted, State.FAILED, f"{trouble} (tried {TRIES} times)")
    except (LeaseLost, Outage, Error, OSError):
        raise
    except Exception as error:  # An extractor can raise anything at a page that has changed.
        log.exception("Media item %s failed.", wanted.pk)
        state, cause = State.FAILED, f"{type(error).__name__}: {error}"
    pacing.note_success(host)
    return _end(lease, wanted, state, cause)


def _folder(wanted: Wanted) -> Path:
    return settings.DATA_DIR / "downloads" / f"{wanted.campaign_id}-{wanted.key[:32]}"


def _postpone(lease: Lease, seconds: float) -> None:
    """As an outage with no message: it costs no attempt, and shows as no error."""
    pause = Outage("pace", "")
    pause.retry_after_s = seconds  # type: ignore[assignment]
    lease.wait_out(pause)


def _end(lease: Lease, wanted: Wanted, state: str, cause: str) -> None:
    shutil.rmtree(_folder(wanted), ignore_errors=True)
    with transaction.atomic():
        lease.finish()
        wanting.settle(wanted, state, cause)
