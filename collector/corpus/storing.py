"""The jobs that put an archive in storage, and that erase one."""

from typing import IO, cast

from django.conf import settings
from django.core.files import File
from django.db import InterfaceError, OperationalError, transaction

from collector.corpus import assembling, building
from collector.corpus.models import Archive
from collector.corpus.packing import Tar
from collector.corpus.withdrawals import BUILD_ARCHIVE
from collector.jobs.leases import Lease, LeaseLost
from collector.jobs.models import Job
from collector.recordings import files
from collector.refusals import Outage, Refusal


def build_archive(lease: Lease) -> None:
    stub = Archive(pk=lease.job.subject)
    archive = building.under_way(stub).select_related("release__campaign").first()
    try:
        if archive:
            _build(archive, lease)
            return
    except (Outage, LeaseLost, InterfaceError, OperationalError):
        raise
    except Refusal as refusal:
        building.fail(stub, str(refusal))
    except Exception:
        if lease.job.attempts >= settings.JOB_MAX_ATTEMPTS:
            building.fail(stub, "The build kept failing. The server's log has the cause.")
        raise
    erase_archive(lease)


def erase_archive(lease: Lease) -> None:
    pk = lease.job.subject
    if not Archive.objects.filter(pk=pk, state=Archive.State.READY).exists():
        files.delete_folder(Archive(pk=pk).folder)
    lease.finish()


def delays(archives: list[Archive]) -> set[str]:
    """Why builds that are under way have had to wait."""
    pks = [archive.pk for archive in archives if archive.state in building.UNDER_WAY]
    jobs = Job.objects.filter(kind=BUILD_ARCHIVE, subject__in=pks).exclude(error="")
    return set(jobs.exclude(state=Job.State.RUNNING).values_list("error", flat=True))


def _build(archive: Archive, lease: Lease) -> None:
    progress = building.reporter(archive, lease.extend)
    building.begin(archive, progress)
    files.delete_folder(archive.folder)
    entries = assembling.entries(archive, progress)
    tar = Tar(entries, archive.title, int(archive.release.created_at.timestamp()))
    files.save(archive.stored_name, File(cast(IO[bytes], tar), archive.stored_name))
    archive.size = tar.length
    with transaction.atomic():
        building.finish(archive)
        lease.finish()
