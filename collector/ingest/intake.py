"""Creates the rows of imported recordings, with their speakers, text and turns.

`queue_item` takes in one item: it stores the bytes, then commits the rows, and leaves the check to
a worker. `add_recordings` makes the rows for it and for bulk imports, in the same few queries
however many there are. Text and turns are cleaned, so that no release stops on them.
"""

import math
from dataclasses import dataclass, replace
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from collector.campaigns import languages
from collector.campaigns.models import Speaker
from collector.checks import imports
from collector.checks.imports import Spans
from collector.checks.models import Draft, Turn
from collector.checks.scheduling import request_fast_check
from collector.core.refusals import Gone
from collector.core.storage import files
from collector.ingest import identity, originals, profiles
from collector.ingest.items import Item
from collector.privacy import erasure_marks
from collector.recordings.models import Origin, Recording, Source
from collector.releases.models import Voice
from collector.transcripts.held_out import SHARES
from qc.files.text import one_line
from stimuli.lists import MAX_LENGTH
from stimuli.texts import sentence_key

IMPORTED_MODEL = "imported"  # Stands where a model's name would.


@dataclass(frozen=True)
class StoredItem:
    """An item whose bytes are stored."""

    item: Item
    recording: Recording
    duration_s: float = math.inf  # Until it is decoded.


def queue_item(source: Source, item: Item) -> Recording:
    """Store an item and queue its check, once for each key of a source.

    Raise Gone if it was deleted or withdrawn, or its source was removed.
    """
    uuid = identity.recording_id(source, item)
    stored = Recording.objects.filter(uuid=uuid)
    if earlier := stored.first():
        return earlier
    refuse_if_removed(source)
    # The mark outlives a restore of a backup from before the import.
    if identity.erased_ids([uuid, identity.speaker_id(source, item)]) or erasure_marks.is_marked(
        uuid
    ):
        raise _erased_error()
    files.require_free_space()
    with originals.open_original(item) as original:
        recording = originals.new_recording(uuid, original)
        files.save(recording.original_name, original)
    added = None
    try:
        with transaction.atomic():
            source.campaign.lock()
            if added := add_recordings(source, [StoredItem(item, recording)]):
                request_fast_check(recording)
    finally:
        if not added:
            drop_files(recording)
    if kept := stored.first():
        return kept
    raise _erased_error()


def add_recordings(source: Source, arrivals: list[StoredItem]) -> list[StoredItem]:
    """Create and return the recordings that are not there already and were never erased.

    The caller holds the campaign's lock.
    """
    refuse_if_removed(source)
    # One may have been removed, or given another code, since the import began.
    written = {each.item.language for each in arrivals}
    codes = {it: languages.chosen(source.campaign, it).code for it in written}
    arrivals = [
        replace(it, item=replace(it.item, language=codes[it.item.language])) for it in arrivals
    ]
    ids = [each.recording.uuid for each in arrivals]
    speaker_ids = {each.recording.uuid: identity.speaker_id(source, each.item) for each in arrivals}
    barred = identity.erased_ids([*ids, *speaker_ids.values()])
    barred.update(Recording.objects.filter(uuid__in=ids).values_list("uuid", flat=True))
    new = [
        it for it in arrivals if not {it.recording.uuid, speaker_ids[it.recording.uuid]} & barred
    ]
    speakers = _get_or_create_speakers(
        source, {who: it.item for it in new[::-1] if (who := speaker_ids[it.recording.uuid])}
    )
    now = timezone.now()
    for recording, item in ((each.recording, each.item) for each in new):
        recording.campaign, recording.source, recording.received_at = source.campaign, source, now
        recording.language = item.language
        recording.speaker_id = speakers.get(speaker_ids[recording.uuid])
    Recording.objects.bulk_create(each.recording for each in new)
    _store_annotations(new)
    return new


def refuse_if_removed(source: Source) -> None:
    if Source.objects.filter(pk=source.pk, removed_at__isnull=False).exists():
        raise Gone("removed", f'"{source.name}" was removed, so it is never taken in again.')


def drop_files(recording: Recording) -> None:
    """Delete the stored files of a recording that was not added.

    Another run may have added it meanwhile, and then that run's files stay.
    """
    kept = Recording.objects.filter(uuid=recording.uuid).first()
    if kept is None:
        files.delete(recording.working_name)
    if kept is None or kept.sha256 != recording.sha256:
        files.delete(recording.original_name)


def _erased_error() -> Gone:
    return Gone("deleted", "It was deleted or withdrawn, so it is not taken in again.")


def _get_or_create_speakers(source: Source, items: dict[UUID, Item]) -> dict[UUID | None, int]:
    """Return each speaker's primary key by UUID, creating the new ones with their splits."""
    known: dict[UUID | None, int] = dict(
        Speaker.objects.filter(uuid__in=items).values_list("uuid", "pk")
    )
    if missing := [uuid for uuid in reversed(items) if uuid not in known]:
        terms = source.campaign.current_terms().pk
        made = Speaker.objects.bulk_create(
            _new_speaker(source, it, items[it], terms) for it in missing
        )
        known |= {speaker.uuid: speaker.pk for speaker in made}
        Voice.objects.bulk_create(
            Voice(campaign=source.campaign, speaker=speaker, split=items[speaker.uuid].split)
            for speaker in made
            if items[speaker.uuid].split in SHARES
        )
    return known


def _new_speaker(source: Source, uuid: UUID, item: Item, terms: int) -> Speaker:
    person = identity.person_of(item)
    assert person is not None
    shown = one_line(person.key)[:240]
    # Two ids must not become one by being cleaned or cut.
    key = shown if shown == person.key else f"{shown} {uuid.hex}"
    return Speaker(
        uuid=uuid,
        campaign=source.campaign,
        terms_id=terms,
        language=item.language,
        imported_as=f"{source.pk}:{key}",
        gender=person.gender,
        age_band=person.age_band,
        answers=profiles.match_answers(source.campaign.questions, person.answers).answers,
    )


def _store_annotations(arrivals: list[StoredItem]) -> None:
    """Create each recording's origin, and the draft and turns that came with it."""
    origins, drafts, turns = [], [], []
    for each in arrivals:
        item, recording, labels = each.item, each.recording, _number_labels(each.item)
        words = imports.clamp_spans(_clean_text_spans(item.words, labels), each.duration_s)
        pieces = _clean_text_spans(item.pieces, labels)
        if text := one_line(item.text or "") or " ".join(piece[2] for piece in pieces):
            if math.isfinite(each.duration_s):
                pieces = imports.clamp_pieces(text, pieces, each.duration_s)
            drafts.append(
                Draft(
                    recording=recording,
                    kind=item.text_state,
                    model=IMPORTED_MODEL,
                    text=text,
                    standard_text=_clean_standard_text(item),
                    pieces=pieces,
                )
            )
        given = [[start, end, labels[label]] for start, end, label in _finite_spans(item.turns)]
        turns += [
            Turn(recording=recording, model=IMPORTED_MODEL, start_s=start, end_s=end, label=label)
            for start, end, label in imports.clamp_turns(given, each.duration_s)
        ]
        origins.append(
            Origin(
                recording=recording,
                key=one_line(item.key)[:500],
                domain=one_line(item.domain)[:100],
                video_channel=one_line(item.video_channel)[:200],
                captions=item.captions,
                words=words,
                has_text=bool(text or words),
                has_turns=bool(given),
                sentence_key=sentence_key(text) if 0 < len(text) <= MAX_LENGTH else "",
                has_video=item.has_video,
                channel=item.channel,
                file_digest="" if item.channel is None else originals.file_digest(item.path),
            )
        )
    Origin.objects.bulk_create(origins)
    Draft.objects.bulk_create(drafts)
    Turn.objects.bulk_create(turns)


def _clean_standard_text(item: Item) -> str:
    """Return the standard text, with a line for each piece that is kept if it came with one."""
    lines = [one_line(line) for line in (item.standard_text or "").split("\n")]
    if len(lines) != len(item.pieces) or not any(lines):
        return " ".join(filter(None, lines))
    rows = _finite_spans([[*it[:3], line] for it, line in zip(item.pieces, lines, strict=True)])
    return "\n".join(row[3] for row in sorted(rows, key=lambda it: it[0]) if one_line(row[2]))


def _number_labels(item: Item) -> dict[object, str]:
    """Number the item's speaker labels in order of first speech, as the deep lane does.

    A given label can be a name, and labels are released.
    """
    from_pieces = [(piece[0], piece[3]) for piece in item.pieces if len(piece) > 3]
    starts = sorted(
        [*((turn[0], turn[2]) for turn in item.turns), *from_pieces], key=lambda it: it[0]
    )
    return {given: str(n) for n, given in enumerate(dict.fromkeys(it[1] for it in starts))}


def _clean_text_spans(spans: Spans, labels: dict[object, str]) -> Spans:
    """Return the spans that have finite times and text, cleaned and with numbered labels."""
    return [
        [start, end, text, *(labels[each] for each in label)]
        for start, end, written, *label in _finite_spans(spans)
        if (text := one_line(written))
    ]


def _finite_spans(spans: Spans) -> Spans:
    return [span for span in spans if math.isfinite(span[0] + span[1])]
