"""Finds missing, changed, unerased and orphaned files, while uploads and deletions go on.

It also repairs what it found, where that can lose nothing.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from collector.core.parallel import in_threads
from collector.core.storage import store
from collector.core.storage.base import Refused
from collector.core.storage.files import size_and_sha256
from collector.operations import leftovers
from collector.operations.inventory import OWNERS, Claim, Inventory
from collector.privacy import erasure_marks

MISSING, CHANGED, UNERASED, ORPHANED = KINDS = ("missing", "changed", "unerased", "orphaned")
# A kill orphans a file or two. Many orphans mean that this is not the storage's own database.
FEW_ORPHANS, ONE_IN = 10, 20


class Fault(NamedTuple):
    """A file that is missing or changed, which has a claim, or unerased or orphaned."""

    kind: str
    name: str
    claim: Claim | None = None


@dataclass
class Audit:
    """One comparison of the files with the rows, and its counts.

    A file is saved before its row, so one with no row is a fault only after the `grace`.
    """

    grace: timedelta = timedelta(hours=1)
    read_contents: bool = True
    checked: int = 0
    recent: int = 0
    partial: int = 0
    lacked: str = ""  # The permission for want of which old versions could not be looked for.

    def faults(self) -> Iterator[Fault]:
        """Yield the missing and changed files, then the orphans and what is deleted but kept."""
        old = timezone.now() - self.grace
        with closing(Inventory()) as inventory:
            # Rows first: every file that they need was there before the listing began.
            inventory.add_owned()
            kept = f"{erasure_marks.FOLDER}/"
            inventory.add_stored(it for it in store().walk() if not it.name.startswith(kept))
            for fault in in_threads(self._check_file, inventory.needed()):
                self.checked += 1
                if fault and fault.claim and fault.claim.is_current():
                    yield fault
            if any(file.changed_at <= old for file in inventory.unowned()):
                inventory.add_owned()  # The rows that came meanwhile.
            for file in inventory.unowned():
                if leftovers.is_partial(file.name):
                    self.partial += 1
                elif file.changed_at > old:
                    self.recent += 1
                else:
                    yield Fault(ORPHANED, file.name)
            # A row's file that somebody deleted is missing instead, and an old version may save it.
            unerased = {name for it in leftovers.only_hidden() for name in it.files}
            try:
                deleted = (it.name for it in store().remains() if it.changed_at <= old)
                unerased.update(name for name in deleted if not inventory.is_owned(name))
            except Refused as refusal:
                self.lacked = refusal.action
            yield from (Fault(UNERASED, name) for name in sorted(unerased))

    def _check_file(self, claim: Claim) -> Fault | None:
        file, size, sha256 = claim.file, claim.stored_size, None
        try:
            if self.read_contents and file.sha256:
                size, sha256 = size_and_sha256(store().chunks(file.name))
            elif size is None:  # A folder's listing can skip a file that is being replaced.
                size = store().size(file.name)
        except FileNotFoundError:
            return Fault(MISSING, file.name, claim)
        return None if file.matches(size, sha256) else Fault(CHANGED, file.name, claim)


def orphan_limit(files_in_use: int) -> int:
    """Return the most orphans that kills can explain."""
    return max(FEW_ORPHANS, files_in_use // ONE_IN) if files_in_use else 0


def repair_file(fault: Fault) -> bool:
    """Start the repair of a missing or changed file. Return False if its kind has none."""
    if not fault.claim or not fault.claim.owner.repair:
        return False
    with transaction.atomic():
        fault.claim.owner.repair(fault.claim.row)
    return True


def remove_unowned(fault: Fault, audit: Audit, originals: bool) -> bool:
    """Erase an orphan or a deleted file's old versions if that is safe. Return whether it went."""
    name, listing = fault.name, store().walk if fault.kind == ORPHANED else store().left_behind
    if name.startswith("originals/") and not originals:
        return False  # After a restore, this is the only copy of a take made since the backup.
    if name.partition("/")[0] not in {owner.folder for owner in OWNERS}:
        return False  # Somebody else put it there.
    # Looked at once more: a phone's retry saves the same name again, and its row follows.
    file = next((it for it in listing(name.rpartition("/")[0]) if it.name == name), None)
    if file is None or file.changed_at > timezone.now() - audit.grace:
        return False
    return leftovers.erase(name) and not store().exists(name)
