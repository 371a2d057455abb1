"""Receives a take: stores the bytes, then commits the row, and only then answers.

In that order, an acknowledged take is always kept. A note made first says whose the bytes are, in
case the server is killed before the row.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from collector.campaigns import consent
from collector.campaigns.models import PoolEntry, Speaker
from collector.checks.scheduling import request_fast_check
from collector.core import sql
from collector.core.columns import add_unless_there
from collector.core.limits import rates
from collector.core.refusals import Conflict, Gone, Outage, Refusal, TooLarge
from collector.core.storage import files
from collector.privacy import uploads
from collector.privacy.models import Upload
from collector.recordings import assignment
from collector.recordings.models import Flag, Recording

# What a take costs beyond its bytes, so that a flood of tiny files meets the limit too.
ROW_BYTES = 200_000
TOMBSTONE = "SELECT 1 FROM recordings_tombstone WHERE uuid = %s"
USES_OF_ID = f"SELECT 1 FROM recordings_recording WHERE uuid = %s UNION ALL {TOMBSTONE}"
NOTE_TAKE_UNLESS_GONE = f"""
    UPDATE campaigns_speaker SET last_take_at = %s
    WHERE id = %s AND withdrawn_at IS NULL AND NOT EXISTS ({TOMBSTONE})
"""
COUNT_TAKE = "UPDATE campaigns_poolentry SET recorded = recorded + 1 WHERE id = %s"


@dataclass(frozen=True)
class Take:
    """An upload as the client sent it, with the address that it came from."""

    uuid: UUID
    audio: File
    stimulus: int
    address: str
    consent_version: int | None = None
    device: dict[str, Any] = field(default_factory=dict)


class Receipt(NamedTuple):
    """A take that is safely stored, now or before."""

    recording: Recording
    flags: list[Flag]
    is_new: bool


def receive(speaker: Speaker, take: Take) -> Receipt:
    """Store a take once only."""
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
    if sql.rows(USES_OF_ID, take.uuid, take.uuid):
        return _repeated(speaker, recording)
    entry = assignment.entry_for(speaker, take.stimulus)
    recording.stimulus, recording.is_read = entry.stimulus, entry.stimulus.is_sentence
    if recording.is_read:  # The speaker's language may have been corrected since it was offered.
        recording.language = entry.language or speaker.language
    recording.consent = consent.agreed_version(speaker, take.consent_version)

    rates.check_room(speaker.pk, take.address, recording.size)
    files.require_free_space()
    with sql.in_turn():
        upload = uploads.begin(speaker, recording.original_name)
    try:
        files.save(upload.name, take.audio)
        with sql.in_turn():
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
    if Speaker.objects.filter(uuid=speaker).exclude(withdrawn_at=None).exists():
        raise _deleted()


@transaction.atomic
def _commit(speaker: Speaker, recording: Recording, entry: PoolEntry, upload: Upload) -> Receipt:
    """Save the recording and queue its check. After a pause or closing, flag it as late."""
    speaker.lock()
    if not sql.change(NOTE_TAKE_UNLESS_GONE, recording.received_at, speaker.pk, recording.uuid):
        raise _deleted()
    if not add_unless_there(recording):
        Upload.objects.filter(pk=upload.pk).delete()
        return _repeated(speaker, recording)
    uploads.finish(upload)
    flags = []
    if not speaker.campaign.is_open or speaker.is_paused:
        state = "paused for this speaker" if speaker.campaign.is_open else speaker.campaign.state
        flags.append(recording.flags.create(name="late", holds=True, evidence={"campaign": state}))
    request_fast_check(recording)
    # Other people's takes change these rows too: so last, and always in this order.
    rates.charge_bytes(speaker.pk, recording.sender, recording.size + ROW_BYTES)
    sql.change(COUNT_TAKE, entry.pk)
    return Receipt(recording, flags, is_new=True)


def _repeated(speaker: Speaker, recording: Recording) -> Receipt:
    """Answer a take whose id has been used.

    Refuse it if that was deleted, or belongs to other audio or another person.
    """
    earlier = Recording.objects.filter(uuid=recording.uuid).first()
    if earlier is None:
        raise _deleted()
    same_person = speaker.same_person().filter(pk=earlier.speaker_id or 0).exists()
    if earlier.sha256 != recording.sha256 or not same_person:
        raise Conflict("different_audio", _("Another take already has this id."))
    return Receipt(earlier, list(earlier.flags.all()), is_new=False)


def _deleted() -> Gone:
    return Gone("deleted", _("This take was deleted, and cannot be sent again."))
