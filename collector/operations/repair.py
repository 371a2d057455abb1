"""Mends what the audit found, where that can lose nothing."""

from django.db import transaction
from django.utils import timezone

from collector.operations.audit import Audit, Fault
from collector.operations.ownership import OWNERS
from collector.recordings import files
from collector.storage import store

# A kill orphans a file or two. Many orphans mean that this is not the storage's own database.
FEW_ORPHANS, ONE_IN = 10, 20


def usual_orphans(audit: Audit) -> int:
    return max(FEW_ORPHANS, audit.checked // ONE_IN) if audit.checked else 0


def mend(fault: Fault) -> bool:
    if not fault.claim or not fault.claim.owner.mend:
        return False
    with transaction.atomic():
        fault.claim.owner.mend(fault.claim.row)
    return True


def remove_orphan(name: str, audit: Audit, originals: bool) -> bool:
    if name.startswith("originals/") and not originals:
        return False  # After a restore, this is the only copy of a take made since the backup.
    if name.partition("/")[0] not in {owner.folder for owner in OWNERS}:
        return False  # Somebody else put it there.
    # Looked at once more: a phone's retry saves the same name again, and its row follows.
    file = next((it for it in store().walk(name.rpartition("/")[0]) if it.name == name), None)
    if file is None or file.changed_at > timezone.now() - audit.grace:
        return False
    files.delete(name)
    return True
