"""Erases, once a day, what killed processes and unfinished erasures left in storage.

An original with no row can be the only copy of a take that an older database has forgotten. It goes
only if its take was deleted, or if everything shows that it was never acknowledged.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import PurePosixPath
from uuid import UUID

from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from collector.campaigns.models import Campaign, Speaker
from collector.core.storage import files, store
from collector.core.storage.base import Stored
from collector.core.storage.folder import PARTIAL
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.operations.backup import tables
from collector.operations.inventory import Inventory
from collector.privacy import erasure_marks, uploads
from collector.privacy.jobs import ERASE_FILES
from collector.recordings.models import Recording, Tombstone

TAKE_FILE = re.compile(r"(?:originals|working)/../(\w{8}(?:-\w{4}){3}-\w{12})(?:-\w{64}|\.wav)")
# A kill orphans a file or two. Many orphans mean that this is not the storage's own database.
FEW_ORPHANS, ONE_IN = 10, 20
IMPORTED_UUID_VERSION = 5
# Among the takes, because a bucket's policy can differ from folder to folder.
DOCTORS_FILE = "originals/doctor-"


class NotErased(Exception):
    """Deleted files are only hidden. The job fails with this, so that people see it."""


def sweep_daily(lease: Lease) -> None:
    """Run the sweep. Every campaign gets this job, and the first does it for all."""
    is_first = not Campaign.objects.filter(pk__lt=lease.job.subject).exists()
    if is_first and (hidden := Sweep(lease.extend).run()):
        raise NotErased(
            f"The bucket keeps old versions of deleted files ({hidden:,}). "
            "`batao doctor` names the permission that would erase them."
        )
    lease.finish()


def is_partial(name: str) -> bool:
    return PurePosixPath(name).name.startswith(PARTIAL)


def orphan_limit(files_in_use: int) -> int:
    """Return the most orphans that kills can explain."""
    return max(FEW_ORPHANS, files_in_use // ONE_IN) if files_in_use else 0


def only_hidden() -> QuerySet[Tombstone]:
    """Return the tombstones whose job has run, and could only hide their files."""
    pending = Job.objects.filter(kind=ERASE_FILES).exclude(state=Job.State.DONE)
    return Tombstone.objects.exclude(files=[]).exclude(pk__in=pending.values("subject"))


@dataclass
class Sweep:
    """One pass over the storage."""

    progress: Callable[[], object] = int
    hidden: int = 0

    def run(self) -> int:
        """Erase all that can safely go. Return how many files could only be hidden."""
        for tombstone in list(only_hidden()):
            tombstone.files = [name for name in tombstone.files if not self._erase(name)]
            tombstone.save(update_fields=["files"])
        with files.storage_access():
            deleted = list(store().left_behind())
            unowned = self._unowned(chain(deleted, store().walk()))
            marks = {*erasure_marks.in_storage(), *erasure_marks.in_database()}
        deleted_names, old = {it.name for it in deleted}, timezone.now() - uploads.ABANDONED_AFTER
        orphans = {}
        for file in unowned:
            take = _take_of(file.name)
            if take and erasure_marks.mark_name(erasure_marks.TAKE, take) in marks:
                self._erase(file.name)
            elif take:
                orphans[file] = take
            elif file.name in deleted_names:
                if file.name.startswith(("releases/", "imports/", DOCTORS_FILE)):
                    self._erase(file.name)
            elif is_partial(file.name) and file.changed_at < old:
                self._erase(file.name)
        self._erase_unacknowledged(orphans, deleted_names)
        return self.hidden

    def _erase_unacknowledged(self, orphans: dict[Stored, UUID], deleted: set[str]) -> None:
        """Erase the uploads that never got a row, which their phones were never told are safe."""
        # Only a take that had a row gets a working copy.
        forgotten = {take for file, take in orphans.items() if file.name.startswith("working/")}
        noted = dict(uploads.abandoned().values_list("name", "began_at"))
        for name, began_at in noted.items():
            if _take_of(name) not in forgotten and not _was_undone_by_restore(began_at):
                self._erase(name)
        # The rest are from before uploads were noted, and could be anybody's.
        unnoted = [file for file in orphans if file.name not in noted]
        if forgotten or len(unnoted) > max(FEW_ORPHANS, orphan_limit(Recording.objects.count())):
            return
        old, last_erasure = timezone.now() - uploads.ABANDONED_AFTER, _last_erasure()
        for file in unnoted:
            if (
                file.changed_at < old
                and (file.name in deleted or (last_erasure and file.changed_at < last_erasure))
                and orphans[file].version != IMPORTED_UUID_VERSION  # An import notes no upload.
                and not _was_undone_by_restore(file.changed_at)
            ):
                self._erase(file.name)

    def _unowned(self, stored: Iterable[Stored]) -> list[Stored]:
        def reporting() -> Iterator[Stored]:
            for file in stored:
                self.progress()
                if not file.name.startswith(f"{erasure_marks.FOLDER}/"):
                    yield file

        with closing(Inventory()) as inventory:
            inventory.add_stored(reporting())
            inventory.add_owned()  # Second, so that it has the rows which came meanwhile.
            return list(inventory.unowned())

    def _erase(self, name: str) -> bool:
        self.progress()
        erased = erase(name)
        self.hidden += not erased
        return erased


def erase(name: str) -> bool:
    """Erase a file that no row owns, sparing an original that a phone is sending again."""
    is_original = name.startswith("originals/") and _take_of(name)
    return uploads.erase(name) if is_original else files.delete(name)


def _take_of(name: str) -> UUID | None:
    """Return the id of the take whose original or working copy this is."""
    with suppress(ValueError):
        if found := TAKE_FILE.fullmatch(name):
            return UUID(found[1])
    return None


def _last_erasure() -> datetime | None:
    """Return when somebody last withdrew or deleted a take."""
    withdrawn = Speaker.objects.aggregate(at=Max("withdrawn_at"))["at"]
    deleted = Tombstone.objects.aggregate(at=Max("deleted_at"))["at"]
    return max(filter(None, [withdrawn, deleted]), default=None)


def _was_undone_by_restore(moment: datetime) -> bool:
    """Tell whether a moment lies between a backup and its restore, which skips many ids."""
    takes = Recording.objects.all()
    before = takes.filter(received_at__lte=moment).aggregate(pk=Max("pk", default=0))["pk"]
    after = takes.filter(received_at__gt=moment).aggregate(pk=Min("pk"))["pk"]
    if after is None:
        after = tables.last_serial(Recording._meta.db_table, "id")
    return bool(abs(after - before) >= tables.RESTORE_SKIPS)
