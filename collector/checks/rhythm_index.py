"""Stores the rhythms of a campaign's takes, and the index by which their copies are found."""

from collections.abc import Collection

import numpy as np

from collector.checks.key_lists import in_keys_sql
from collector.checks.models import RhythmKey, StoredRhythm
from collector.core import sql
from collector.recordings.models import Recording
from qc.audio.rhythm import Envelope
from qc.audio.rhythm_keys import KEY_BITS, Integers

TABLE = RhythmKey._meta.db_table


class OtherTakes:
    """The index of the other takes in a take's campaign, as `find_copies` reads it."""

    def __init__(self, take: Recording) -> None:
        self.take = take

    def hits(self, keys: list[int]) -> list[tuple[int, int, int, int]]:
        first = first_key(self.take.campaign_id)
        return sql.rows(
            f"SELECT key - %s, frame, code, recording_id FROM {TABLE} "
            f"WHERE key {in_keys_sql()} AND recording_id != %s",
            first,
            [first + key for key in keys],
            self.take.pk,
        )

    def envelopes(self, recordings: Collection[int]) -> dict[int, Envelope]:
        stored = StoredRhythm.objects.filter(pk__in=recordings).values_list("pk", "envelope")
        return {pk: Envelope.from_bytes(data) for pk, data in stored}


def first_key(campaign_id: int) -> int:
    """Return where a campaign's keys start, so that a search reads no other campaign's rows."""
    return campaign_id << KEY_BITS


def add(take: Recording, envelope: Envelope, entries: Integers) -> None:
    """Index a take, in place of any rhythm that it had. Hold its lock."""
    remove(take)
    entries = entries + np.array([first_key(take.campaign_id), 0, 0])
    keys = entries[:, 0].astype("<i8").tobytes()
    StoredRhythm.objects.create(recording=take, envelope=envelope.to_bytes(), keys=keys)
    rows = [(take.pk, *entry) for entry in entries.tolist()]
    sql.insert(f"{TABLE} (recording_id, key, frame, code)", rows)


def keys_of(take: Recording) -> list[int] | None:
    """Return the keys under which a take is indexed, or None if it is not indexed yet."""
    keys = StoredRhythm.objects.filter(recording=take).values_list("keys", flat=True).first()
    if keys is None:
        return None
    return (np.frombuffer(keys, "<i8") - first_key(take.campaign_id)).tolist()


def remove(take: Recording) -> None:
    """Take a recording's rhythm and keys out of the index."""
    stored = StoredRhythm.objects.filter(recording=take)
    for keys in stored.values_list("keys", flat=True):
        sql.change(
            f"DELETE FROM {TABLE} WHERE recording_id = %s AND key {in_keys_sql()}",
            take.pk,
            np.frombuffer(keys, "<i8").tolist(),
        )
        stored.delete()
