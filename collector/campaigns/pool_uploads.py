"""Stores the stimuli that come from a browser at once, and has a worker import them."""

import shutil
import tempfile
import time
import uuid
from collections.abc import Mapping
from pathlib import Path

from django.core.files import File
from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.audiences import CampaignScope
from collector.campaigns.jobs import POOL_IMPORT
from collector.campaigns.models import Campaign, PoolImport
from collector.campaigns.pool import add_source
from collector.core.refusals import Outage, Refusal
from collector.core.storage import files
from collector.jobs import queue
from collector.jobs.leases import Lease
from qc.files.text import one_line
from stimuli.importing import ImportReport

PROBLEMS_KEPT = 200
PROGRESS_EVERY_S = 0.5


def start_import(
    campaign: Campaign,
    user: User,
    source: File,
    captions: File | None = None,
    sample: int | None = None,
    kind: str = "",
    language: str = "",
    limits: Mapping[str, str] | None = None,
) -> PoolImport:
    """Store an upload and its captions, and queue their import. The rest is as in `add_source`."""
    CampaignScope(campaign, language, limits)  # Refuses bad limits while someone is looking.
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
    options = {"kind": kind, "language": language, "limits": dict(limits or {})}
    with transaction.atomic():
        started = campaign.imports.create(
            name=(source.name or "")[:255], sample=sample, options=options, **names
        )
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


def _import(upload: PoolImport, lease: Lease) -> None:
    shown_at = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal shown_at
        lease.extend()
        if time.monotonic() - shown_at > PROGRESS_EVERY_S:
            shown_at = time.monotonic()
            PoolImport.objects.filter(pk=upload.pk).update(done=done, total=total)

    with tempfile.TemporaryDirectory() as scratch:
        # Under its own name, which messages quote and which can say that it holds sentences.
        stem = one_line(Path(upload.name).stem)[:50].lstrip(".") or "upload"
        source = _download(upload.source, Path(scratch, "source"), stem)
        captions = upload.captions and _download(upload.captions, Path(scratch), "captions")
        try:
            report = add_source(
                upload.campaign,
                None,
                source,
                name=upload.name,
                captions=captions or None,
                sample=upload.sample,
                progress=progress,
                **upload.options,
            )
            upload.outcome = " ".join([_summary(report), *report.notes[:5]])
            upload.problems = [str(problem) for problem in report.problems[:PROBLEMS_KEPT]]
        except Outage:
            raise
        except Refusal as refusal:
            upload.outcome = f"Nothing was added. {str(refusal).replace(f'{scratch}/', '')}"
    upload.save(update_fields=["outcome", "problems"])


def _download(name: str, folder: Path, stem: str) -> Path:
    folder.mkdir(exist_ok=True)
    path = folder / f"{stem}{Path(name).suffix}"
    with files.reading(name) as stored, path.open("wb") as local:
        shutil.copyfileobj(stored, local)
    return path


def _summary(report: ImportReport) -> str:
    counts = [
        (report.already_there, "already there"),
        (report.changed, "given new limits or audio"),
        (report.newly_captioned, "newly captioned"),
        (report.without_captions, "without captions"),
        (len(report.problems), "left out"),
    ]
    extras = [f"{count:,} {label}" for count, label in counts if count]
    return ", ".join([f"{report.added:,} added", *extras]) + "."
