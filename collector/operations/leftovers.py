"""Erases, once a day, what killed processes and unfinished erasures left in storage.

An original with no row can be the only copy of a take that an older database has forgotten. It goes
only if its take was deleted, or if a note of its upload shows that it was never acknowledged.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePosixPath
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from collector.campaigns.models import Campaign
from collector.core.limits import rates
from collector.core.storage import files, store
from collector.core.storage.base import Stored
from collector.core.storage.folder import PARTIAL
from collector.jobs.leases import Lease
from collector.jobs.models import Job
from collector.operations.inventory import Inventory
from collector.privacy import erasure_marks, uploads
from collector.privacy.jobs import ERASE_FILES
from collector.recordings.models import Tombstone

TAKE_FILE = re.compile(r"(?:originals|working)/../(\w{8}(?:-\w{4}){3}-\w{12})(?:-\w{64}|\.wav)")
BUILT = re.compile(r"releases/\d+/archive\.tar|recognisers/\d+/.+")
TRAINING_FILE = re.compile(r"recognisers/\d+/work/.+")
POOL_UPLOAD = re.compile(r"imports/\w{32}/(?:upload|captions)\.\w*")
# Among the takes, because a bucket's policy can differ from folder to folder.
DOCTORS_FILE = "originals/doctor-"


class NotErased(Exception):
    """Deleted files are only hidden. The job fails with this, so that people see it."""


def sweep_daily(lease: Lease) -> None:
    """Run the sweep, and drop old counts of rates. The first campaign's job does it for all."""
    is_first = not Campaign.objects.filter(pk__lt=lease.job.subject).exists()
    if is_first:
        rates.forget_expired()
    if is_first and (hidden := Sweep(lease.extend).run()):
        raise NotErased(
            f"The bucket keeps old versions of deleted files ({hidden:,}). "
            "`batao doctor` names the permission that would erase them."
        )
    lease.finish()


def is_partial(name: str) -> bool:
    return PurePosixPath(name).name.startswith(PARTIAL)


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
        remains, old = {it.name for it in deleted}, timezone.now() - uploads.ABANDONED_AFTER
        forgotten = set()
        for file in unowned:
            name, take, is_old = file.name, _take_of(file.name), file.changed_at < old
            if take and erasure_marks.mark_name(erasure_marks.TAKE, take) in marks:
                self._erase(name)
            elif take and name.startswith("working/"):
                forgotten.add(take)  # Only a take that had a row gets a working copy.
            elif (is_old and _is_scratch(name)) or (name in remains and _is_spare(name, is_old)):
                self._erase(name)
        # Their phones were never told that these are safe.
        for name in set(uploads.abandoned().values_list("name", flat=True)):
            if _take_of(name) in forgotten:
                uploads.abandoned().filter(name=name).delete()
            else:
                self._erase(name)
        return self.hidden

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


def _is_scratch(name: str) -> bool:
    """Tell whether this is a half-written file, or the features or checkpoint of some training."""
    return is_partial(name) or bool(TRAINING_FILE.fullmatch(name))


def _is_spare(name: str, is_old: bool) -> bool:
    """Tell whether versions or parts under this name, which no row owns, are Batao's to erase."""
    if POOL_UPLOAD.fullmatch(name):
        return is_old  # It is stored before its row, and a large one arrives in parts.
    return bool(BUILT.fullmatch(name)) or name.startswith(DOCTORS_FILE)
