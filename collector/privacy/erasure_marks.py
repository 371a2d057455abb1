"""Records, outside the database, who withdrew and what was deleted, for restores to obey.

Each mark is an empty file in storage, named by the hash of a UUID. It says nothing of anybody.
"""

import hashlib
from collections.abc import Iterator
from uuid import UUID

from django.core.files.base import ContentFile

from collector.campaigns.models import Speaker
from collector.core.storage import files, store
from collector.jobs.leases import Lease
from collector.privacy import uploads
from collector.recordings.models import Tombstone

FOLDER = "withdrawals"
SPEAKER, TAKE = "speaker", "take"


def mark_name(kind: str, uuid: UUID) -> str:
    """Return the name of the mark for a speaker or a take."""
    # Hashed, since a client chooses a take's UUID, and it can hold a phone's address.
    return f"{kind}-{hashlib.sha256(uuid.bytes).hexdigest()[:32]}"


def save(name: str) -> None:
    """Write a mark to storage."""
    files.save(f"{FOLDER}/{name}", ContentFile(b""))


def is_marked(take: UUID) -> bool:
    """Return whether storage holds a mark that this take was deleted."""
    with files.storage_access():
        return store().exists(f"{FOLDER}/{mark_name(TAKE, take)}")


def note_withdrawal(lease: Lease) -> None:
    """Run the job that marks a speaker who withdrew, and erases their unfinished uploads."""
    speaker = Speaker.objects.get(pk=lease.job.subject)
    save(mark_name(SPEAKER, speaker.uuid))
    uploads.erase_of(speaker)
    lease.finish()


def in_storage() -> Iterator[str]:
    """Yield the names of the marks that storage holds."""
    names = (file.name.removeprefix(f"{FOLDER}/") for file in store().walk(FOLDER))
    return (name for name in names if name.startswith((SPEAKER, TAKE)))


def in_database() -> Iterator[str]:
    """Yield the name of a mark for each withdrawn speaker and each tombstone."""
    for uuid in Speaker.objects.exclude(withdrawn_at=None).values_list("uuid", flat=True):
        yield mark_name(SPEAKER, uuid)
    for uuid in Tombstone.objects.values_list("uuid", flat=True).iterator():
        yield mark_name(TAKE, uuid)
