"""Finds missing, changed and orphaned files, while uploads and deletions go on."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from collector.operations import drafts
from collector.operations.inventory import Claim, Inventory
from collector.operations.parallel import in_threads, measure
from collector.storage import store
from collector.workflows import departures

MISSING, CHANGED, ORPHANED = KINDS = ("missing", "changed", "orphaned")


class Fault(NamedTuple):
    kind: str
    name: str
    claim: Claim | None = None


@dataclass
class Audit:
    """A file is saved before its row, so one with no row is a fault only after the `grace`."""

    grace: timedelta = timedelta(hours=1)
    read_contents: bool = True
    checked: int = 0
    recent: int = 0
    drafts: int = 0

    def faults(self) -> Iterator[Fault]:
        old = timezone.now() - self.grace
        with closing(Inventory()) as inventory:
            # Rows first: every file that they need was there before the listing began.
            inventory.add_owned()
            kept = f"{departures.FOLDER}/"
            inventory.add_stored(it for it in store().walk() if not it.name.startswith(kept))
            for fault in in_threads(self._look, inventory.needed()):
                self.checked += 1
                if fault and fault.claim and fault.claim.stands():
                    yield fault
            if any(file.changed_at <= old for file in inventory.unowned()):
                inventory.add_owned()  # The rows that came meanwhile.
            for file in inventory.unowned():
                if drafts.is_draft(file.name):
                    self.drafts += 1
                elif file.changed_at > old:
                    self.recent += 1
                else:
                    yield Fault(ORPHANED, file.name)

    def _look(self, claim: Claim) -> Fault | None:
        file, size, sha256 = claim.file, claim.stored_size, None
        try:
            if self.read_contents and file.sha256:
                size, sha256 = measure(store().chunks(file.name))
            elif size is None:  # A folder's listing can skip a file that is being replaced.
                size = store().size(file.name)
        except FileNotFoundError:
            return Fault(MISSING, file.name, claim)
        return None if file.fits(size, sha256) else Fault(CHANGED, file.name, claim)
