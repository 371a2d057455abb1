"""Drops the partial files that a killed server or worker left. No row can ever own one."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import PurePosixPath

from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.core.storage import files, store
from collector.jobs.leases import Lease

# A file that is still being written is touched far more often.
ABANDONED_AFTER = timedelta(hours=6)


def is_partial(name: str) -> bool:
    return PurePosixPath(name).name.startswith(".draft-")


def drop_abandoned(progress: Callable[[], object] = int) -> int:
    """Delete the partial files that nothing has touched for hours, and return how many."""
    old, dropped = timezone.now() - ABANDONED_AFTER, 0
    for file in store().walk():
        progress()
        if file.changed_at < old and is_partial(file.name):
            files.delete(file.name)
            dropped += 1
    return dropped


def drop_daily(lease: Lease) -> None:
    """Drop abandoned files. Every campaign gets this job, and the first does it for all."""
    if not Campaign.objects.filter(pk__lt=lease.job.subject).exists():
        drop_abandoned(lease.extend)
    lease.finish()
