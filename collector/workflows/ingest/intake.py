"""Takes in one item: stores its bytes, then commits its rows, and leaves the check to a worker."""

from django.db import transaction

from collector.checks.waiting import request_first_check
from collector.recordings import files
from collector.recordings.models import Recording, Source
from collector.refusals import Gone
from collector.workflows import departures
from collector.workflows.ingest import identity, originals, rows
from collector.workflows.ingest.annotations import Arrival
from collector.workflows.ingest.items import Item


def queue_item(source: Source, item: Item) -> Recording:
    """Once for each key of a source. Raises Gone for what was deleted, withdrawn or removed."""
    uuid = identity.recording_id(source, item)
    stored = Recording.objects.filter(uuid=uuid)
    if earlier := stored.first():
        return earlier
    rows.refuse_if_removed(source)
    # The mark outlives a restore of a backup from before the import.
    if identity.erased([uuid, identity.speaker_id(source, item)]) or departures.is_marked(uuid):
        raise _erased()
    files.require_free_space()
    with originals.opened(item) as original:
        recording = originals.recording_of(uuid, original)
        files.save(recording.original_name, original)
    added = None
    try:
        with transaction.atomic():
            source.campaign.lock()
            if added := rows.add(source, [Arrival(item, recording)]):
                request_first_check(recording)
    finally:
        if not added:
            rows.drop_files(recording)
    if kept := stored.first():
        return kept
    raise _erased()


def _erased() -> Gone:
    return Gone("deleted", "It was deleted or withdrawn, so it is not taken in again.")
