"""Makes the rows of imported recordings, in the same few queries however many there are."""

from uuid import UUID

from django.utils import timezone

from collector.campaigns.models import Speaker
from collector.corpus.models import Voice
from collector.corpus.splits import SHARES
from collector.recordings import files
from collector.recordings.models import Recording, Source
from collector.refusals import Gone
from collector.workflows.ingest import annotations, identity, profiles
from collector.workflows.ingest.annotations import Arrival
from collector.workflows.ingest.items import Item
from stimuli.text import one_line


def add(source: Source, arrivals: list[Arrival]) -> list[Arrival]:
    """Under the campaign's lock. Returns those added: not there already, and never erased."""
    refuse_if_removed(source)
    ids = [each.recording.uuid for each in arrivals]
    whose = {each.recording.uuid: identity.speaker_id(source, each.item) for each in arrivals}
    barred = identity.erased([*ids, *whose.values()])
    barred.update(Recording.objects.filter(uuid__in=ids).values_list("uuid", flat=True))
    new = [it for it in arrivals if not {it.recording.uuid, whose[it.recording.uuid]} & barred]
    speakers = _speakers(
        source, {who: it.item for it in new[::-1] if (who := whose[it.recording.uuid])}
    )
    now = timezone.now()  # After every take that is already here, so none of them is the copy.
    for recording in (each.recording for each in new):
        recording.campaign, recording.source, recording.received_at = source.campaign, source, now
        recording.speaker_id = speakers.get(whose[recording.uuid])
    Recording.objects.bulk_create(each.recording for each in new)
    annotations.store(new)
    return new


def refuse_if_removed(source: Source) -> None:
    if Source.objects.filter(pk=source.pk, removed_at__isnull=False).exists():
        raise Gone("removed", f'"{source.name}" was removed, so it is never taken in again.')


def drop_files(recording: Recording) -> None:
    """Of one that was not added. Another run may have added it, and then they are that one's."""
    kept = Recording.objects.filter(uuid=recording.uuid).first()
    if kept is None:
        files.delete(recording.working_name)
    if kept is None or kept.sha256 != recording.sha256:
        files.delete(recording.original_name)


def _speakers(source: Source, items: dict[UUID, Item]) -> dict[UUID | None, int]:
    known: dict[UUID | None, int] = dict(
        Speaker.objects.filter(uuid__in=items).values_list("uuid", "pk")
    )
    if missing := [uuid for uuid in reversed(items) if uuid not in known]:
        terms = source.campaign.current_terms().pk
        made = Speaker.objects.bulk_create(_speaker(source, it, items[it], terms) for it in missing)
        known |= {speaker.uuid: speaker.pk for speaker in made}
        Voice.objects.bulk_create(
            Voice(campaign=source.campaign, speaker=speaker, split=items[speaker.uuid].split)
            for speaker in made
            if items[speaker.uuid].split in SHARES
        )
    return known


def _speaker(source: Source, uuid: UUID, item: Item, terms: int) -> Speaker:
    person = identity.person_of(item)
    assert person is not None
    shown = one_line(person.key)[:240]
    # Two ids must not become one by being cleaned or cut.
    key = shown if shown == person.key else f"{shown} {uuid.hex}"
    return Speaker(
        uuid=uuid,
        campaign=source.campaign,
        terms_id=terms,
        imported_as=f"{source.pk}:{key}",
        gender=person.gender,
        age_band=person.age_band,
        answers=profiles.match(source.campaign.questions, person.answers).answers,
    )
