"""Receives a take: stores the bytes, then commits the row, and only then answers.

In that order, an acknowledged take is always kept. A note made first says whose the bytes are, in
case the server is killed before the row.
"""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from collector.campaigns import consent
from collector.campaigns.models import PoolEntry, Speaker
from collector.checks.scheduling import request_fast_check
from collector.core.limits import rates
from collector.core.prepared import prepared, prepared_update
from collector.core.refusals import Conflict, Gone, Outage, Refusal, TooLarge
from collector.core.storage import files
from collector.privacy import uploads
from collector.privacy.models import Upload
from collector.recordings import assignment
from collector.recordings.models import Recording, Tombstone

# What a take costs beyond its bytes, so that a flood of tiny files meets the limit too.
ROW_BYTES = 200_000


@dataclass(frozen=True)
class Take:
    """An upload as the client sent it, with the address that it came from."""

    uuid: UUID
    audio: File
    stimulus: int
    address: str
    consent_version: int | None = None
    device: dict[str, Any] = field(default_factory=dict)


def receive(speaker: Speaker, take: Take) -> tuple[Recording, bool]:
    """Store a take once only. Return its recording, and whether that is new."""
    if isinstance(take.audio, TemporaryUploadedFile):
        # It stays readable while it is open, and a killed server then leaves no copy behind.
        Path(take.audio.temporary_file_path()).unlink(missing_ok=True)
    check_size(speaker, take.audio.size)
    recording = Recording(
        uuid=take.uuid,
        campaign=speaker.campaign,
        speaker=speaker,
        language=speaker.language,
        sha256=files.sha256(take.audio),
        size=take.audio.size,
        device=take.device,
        sender=take.address,
    )
    if earlier := _already_received(speaker, recording):
        return earlier, False
    entry = assignment.entry_for(speaker, take.stimulus)
    recording.stimulus, recording.is_read = entry.stimulus, entry.stimulus.is_sentence
    if recording.is_read:  # The speaker's language may have been corrected since it was offered.
        recording.language = entry.language or speaker.language
    recording.consent = consent.agreed_version(speaker, take.consent_version)

    rates.check_room(speaker.pk, take.address, recording.size)
    files.require_free_space()
    upload = uploads.begin(speaker, recording.original_name)
    try:
        files.save(upload.name, take.audio)
        return _commit(speaker, recording, entry, upload)
    except Outage:
        uploads.note_failure(upload)
        raise
    except Refusal:
        # Another request won with other bytes, or the take was deleted meanwhile.
        uploads.erase(upload.name, Q(pk=upload.pk))
        raise


def check_size(speaker: Speaker, size: int, allowance: int = 0) -> None:
    """Refuse a size that is over the campaign's limit by more than `allowance`."""
    limit = speaker.campaign.rules.max_bytes
    if limit is not None and size > limit + allowance:
        raise TooLarge("too_large", _("A take can be at most %d MB.") % (limit // 10**6))


def refuse_if_withdrawn(speaker: UUID) -> None:
    """Raise Gone for a speaker who has withdrawn, as for a deleted take."""
    if _withdrawn(speaker):
        raise _deleted()


@transaction.atomic
def _commit(
    speaker: Speaker, recording: Recording, entry: PoolEntry, upload: Upload
) -> tuple[Recording, bool]:
    """Save the recording and queue its check. After a pause or closing, flag it as late."""
    speaker.campaign.lock()
    if not _note_take(speaker.pk, recording.received_at):
        raise _deleted()
    if earlier := _already_received(speaker, recording):
        Upload.objects.filter(pk=upload.pk).delete()
        return earlier, False
    uploads.finish(upload)
    try:
        recording.save()
    except IntegrityError:  # The same id, at this moment, in another campaign.
        raise _id_in_use() from None
    if not speaker.campaign.is_open or speaker.is_paused:
        state = "paused for this speaker" if speaker.campaign.is_open else speaker.campaign.state
        evidence = {"campaign": state}
        recording.flags.create(name="late", holds=True, evidence=evidence)
    _count_take(entry.pk)
    rates.charge_bytes(speaker.pk, recording.sender, recording.size + ROW_BYTES)
    request_fast_check(recording)
    return recording, True


def _already_received(speaker: Speaker, recording: Recording) -> Recording | None:
    """Return the recording if this take is stored already.

    Refuse an id that was deleted, or that belongs to other audio or another person.
    """
    if not _uses_of(recording.uuid):
        return None
    earlier = Recording.objects.filter(uuid=recording.uuid).first()
    if earlier is None:
        raise _deleted()
    same_person = speaker.same_person().filter(pk=earlier.speaker_id or 0).exists()
    if earlier.sha256 != recording.sha256 or not same_person:
        raise _id_in_use()
    return earlier


@prepared
def _uses_of(uuid: UUID) -> QuerySet:
    """Return the recordings and tombstones that have this id."""
    kept, erased = (
        model.objects.filter(uuid=uuid).values_list("uuid") for model in (Recording, Tombstone)
    )
    return kept.union(erased, all=True)


@prepared
def _withdrawn(speaker: UUID) -> QuerySet:
    return Speaker.objects.filter(uuid=speaker).exclude(withdrawn_at=None).values_list("pk")


@prepared_update
def _note_take(speaker: int, at: datetime) -> tuple[QuerySet, dict[str, Any]]:
    """Set the time of the speaker's last take. No row changes if they have withdrawn."""
    return Speaker.objects.filter(pk=speaker, withdrawn_at=None), {"last_take_at": at}


@prepared_update
def _count_take(entry: int) -> tuple[QuerySet, dict[str, Any]]:
    return PoolEntry.objects.filter(pk=entry), {"recorded": F("recorded") + 1}


def _deleted() -> Gone:
    return Gone("deleted", _("This take was deleted, and cannot be sent again."))


def _id_in_use() -> Conflict:
    return Conflict("different_audio", _("Another take already has this id."))
