"""Store the bytes, then commit the row, then answer: an acknowledged take is kept."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from collector.campaigns import consent
from collector.campaigns.models import PoolEntry, Speaker
from collector.checks.waiting import request_check
from collector.limits import rates
from collector.recordings import assignment, files
from collector.recordings.models import Recording, Tombstone
from collector.refusals import Conflict, Gone, Refusal, TooLarge

# What a take costs beyond its bytes, so that a flood of tiny files meets the limit too.
ROW_BYTES = 200_000


@dataclass(frozen=True)
class Take:
    uuid: UUID
    audio: File
    stimulus: int
    address: str
    consent_version: int | None = None
    device: dict[str, Any] = field(default_factory=dict)


def receive(speaker: Speaker, take: Take) -> tuple[Recording, bool]:
    """Returns the recording, and whether it is new."""
    check_size(speaker, take.audio.size)
    recording = Recording(
        uuid=take.uuid,
        campaign=speaker.campaign,
        speaker=speaker,
        sha256=files.sha256(take.audio),
        size=take.audio.size,
        device=take.device,
        sender=take.address,
    )
    if earlier := _already_received(speaker, recording):
        return earlier, False
    entry = assignment.entry_for(speaker, take.stimulus)
    recording.stimulus_id = entry.stimulus_id
    recording.consent = consent.agreed_version(speaker, take.consent_version)

    rates.check_room(speaker.pk, take.address, recording.size)
    files.require_free_space()
    files.save(recording.original_name, take.audio)
    try:
        return _commit(speaker, recording, entry)
    except Refusal:
        # Another request won with other bytes, or the take was deleted meanwhile.
        if not Recording.objects.filter(uuid=take.uuid, sha256=recording.sha256).exists():
            files.delete(recording.original_name)
        raise


def check_size(speaker: Speaker, size: int, allowance: int = 0) -> None:
    limit = speaker.campaign.rules.max_bytes
    if limit is not None and size > limit + allowance:
        raise TooLarge("too_large", _("A take can be at most %d MB.") % (limit // 10**6))


def _already_received(speaker: Speaker, recording: Recording) -> Recording | None:
    earlier = Recording.objects.filter(uuid=recording.uuid).first()
    if earlier is None:
        if Tombstone.objects.filter(uuid=recording.uuid).exists():
            raise _deleted()
        return None
    same_person = speaker.same_person().filter(pk=earlier.speaker_id or 0).exists()
    if earlier.sha256 != recording.sha256 or not same_person:
        raise _id_in_use()
    return earlier


def refuse_if_withdrawn(speakers: QuerySet[Speaker]) -> None:
    if speakers.exclude(withdrawn_at=None).exists():
        raise _deleted()


def _deleted() -> Gone:
    return Gone("deleted", _("This take was deleted, and cannot be sent again."))


def _id_in_use() -> Conflict:
    return Conflict("different_audio", _("Another take already has this id."))


@transaction.atomic
def _commit(speaker: Speaker, recording: Recording, entry: PoolEntry) -> tuple[Recording, bool]:
    speaker.campaign.lock()
    refuse_if_withdrawn(Speaker.objects.filter(pk=speaker.pk))
    if earlier := _already_received(speaker, recording):
        return earlier, False
    try:
        recording.save()
    except IntegrityError:  # The same id, at this moment, in another campaign.
        raise _id_in_use() from None
    if not speaker.campaign.is_open or speaker.is_paused:
        state = "paused for this speaker" if speaker.campaign.is_open else speaker.campaign.state
        evidence = {"campaign": state}
        recording.flags.create(name="late", holds=True, evidence=evidence)
    PoolEntry.objects.filter(pk=entry.pk).update(recorded=F("recorded") + 1)
    Speaker.objects.filter(pk=speaker.pk).update(last_take_at=recording.received_at)
    rates.charge_bytes(speaker.pk, recording.sender, recording.size + ROW_BYTES)
    request_check(recording)
    return recording, True
