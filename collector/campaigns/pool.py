"""Adds stimuli to a campaign's pool, and retires them.

Pictures or questions that come from a browser are stored at once, and imported by a worker.
"""

import shutil
import tempfile
import time
import uuid
from pathlib import Path

from django.core.files import File
from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.jobs import POOL_IMPORT
from collector.campaigns.models import Campaign, PoolEntry, PoolImport
from collector.core.storage import files
from collector.jobs import queue
from collector.jobs.leases import Lease
from stimuli.importing import ImportReport, InputError, import_stimuli
from stimuli.models import Pool

PROBLEMS_KEPT = 200
PROGRESS_EVERY_S = 0.5


def add_pool(campaign: Campaign, pool: Pool) -> int:
    """Offer a pool's stimuli in a campaign, and return how many are new to it."""
    new = pool.stimuli.exclude(entries__campaign=campaign).values_list("pk", flat=True)
    entries = [PoolEntry(campaign=campaign, stimulus_id=pk) for pk in new.order_by("pk")]
    PoolEntry.objects.bulk_create(entries, ignore_conflicts=True)
    return len(entries)


@transaction.atomic
def set_retired(entry: PoolEntry, retired: bool, user: User) -> None:
    """Stop offering a stimulus, or offer it again. Its takes, and those on their way, stay."""
    PoolEntry.objects.filter(pk=entry.pk).update(retired=retired)
    summary = f"{'Retired' if retired else 'Restored'} {entry.stimulus}"
    audit_log.record(entry.campaign, user, audit_log.Kind.POOL, summary)


def start_import(
    campaign: Campaign, user: User, source: File, captions: File | None, sample: int | None
) -> PoolImport:
    """Store an upload and its captions, and queue their import."""
    folder = f"imports/{uuid.uuid4().hex}"

    def save(upload: File, stem: str) -> str:
        # Only the ending of the user's file name is used, since it tells the format.
        ending = "".join(filter(str.isalnum, Path(upload.name or "").suffix.lower()))[:8]
        files.save(name := f"{folder}/{stem}.{ending}", upload)
        return name

    names = {
        "source": save(source, "upload"),
        "captions": save(captions, "captions") if captions else "",
    }
    with transaction.atomic():
        started = campaign.imports.create(name=(source.name or "")[:255], sample=sample, **names)
        queue.enqueue(POOL_IMPORT, started.pk)
        audit_log.record(
            campaign, user, audit_log.Kind.POOL, f"Uploaded {started.name} to the pool"
        )
    return started


def run_import(lease: Lease) -> None:
    """Import the leased upload, unless an earlier attempt did, and delete its files."""
    pool_import = PoolImport.objects.get(pk=lease.job.subject)
    if not pool_import.outcome:
        _import(pool_import, lease)
    for name in filter(None, [pool_import.source, pool_import.captions]):
        files.delete(name)
    lease.finish()


def _import(pool_import: PoolImport, lease: Lease) -> None:
    pool, _created = Pool.objects.get_or_create(
        name=f"uploads to campaign {pool_import.campaign_id}"
    )
    shown_at = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal shown_at
        lease.extend()
        if time.monotonic() - shown_at > PROGRESS_EVERY_S:
            shown_at = time.monotonic()
            PoolImport.objects.filter(pk=pool_import.pk).update(done=done, total=total)

    with tempfile.TemporaryDirectory() as scratch:
        source = _download(pool_import.source, Path(scratch))
        captions = _download(pool_import.captions, Path(scratch)) if pool_import.captions else None
        try:
            report = import_stimuli(
                source, pool, captions=captions, sample=pool_import.sample, progress=progress
            )
            pool_import.outcome = _summary(report)
            pool_import.problems = [str(problem) for problem in report.problems[:PROBLEMS_KEPT]]
        except InputError as error:
            pool_import.outcome = f"Nothing was added. {str(error).replace(f'{scratch}/', '')}"
            pool_import.outcome = pool_import.outcome.replace(source.name, pool_import.name)
    add_pool(pool_import.campaign, pool)
    pool_import.save(update_fields=["outcome", "problems"])


def _download(name: str, folder: Path) -> Path:
    path = folder / Path(name).name
    with files.reading(name) as stored, path.open("wb") as local:
        shutil.copyfileobj(stored, local)
    return path


def _summary(report: ImportReport) -> str:
    counts = [
        (report.already_there, "already there"),
        (report.newly_captioned, "newly captioned"),
        (report.without_captions, "without captions"),
        (len(report.problems), "left out"),
    ]
    extras = [f"{count:,} {label}" for count, label in counts if count]
    return ", ".join([f"{report.added:,} added", *extras]) + "."
