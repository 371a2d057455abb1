"""Indexes audio fingerprints, to find the recordings that share audio.

A recording is indexed, and that is committed, before its search begins. So of two that are checked
at once, at least one finds the other, and the search needs no lock. Whoever holds the campaign's
lock alone may do both in one transaction.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db import connection

from collector.checks import rhythm_index
from collector.checks.key_lists import KEYS, in_keys_sql
from collector.checks.models import FingerprintKey, StoredFingerprint
from collector.core import sql
from collector.recordings.models import Recording
from qc.audio.fingerprint import Fingerprint, Overlap, candidates, overlap

TABLE, PRINTS = FingerprintKey._meta.db_table, StoredFingerprint._meta.db_table
Prints = Sequence[tuple[Recording, Fingerprint]]


def add(prints: Prints) -> None:
    """Index recordings that are not in the index. Hold their locks."""
    sql.insert(f"{PRINTS} (recording_id, data)", [(it.pk, own.to_bytes()) for it, own in prints])
    for recording, fingerprint in prints:
        sql.change(
            f"INSERT INTO {TABLE} (key, recording_id) "
            f"SELECT value, %s FROM ({KEYS[connection.vendor]}) AS keys",
            recording.pk,
            fingerprint.index_keys(),
        )


def search(prints: Prints) -> dict[Recording, dict[int, Overlap]]:
    """Return each indexed recording's overlaps with others, by their ids, in any campaign.

    Where both of a pair are sought, only the later one has it.
    """
    probes = [fingerprint.probe_keys() for _, fingerprint in prints]
    by_key = defaultdict(list)
    for key, other in _hits(sorted(set().union(*probes))):
        by_key[key].append(other)
    sought = {recording.pk for recording, _ in prints}
    likely = [
        candidates(
            (key, other)
            for key in filter(by_key.__contains__, keys)
            for other in by_key[key]
            if other < recording.pk or other not in sought
        )
        for (recording, _), keys in zip(prints, probes, strict=True)
    ]
    stored = _load(set().union(*likely))
    return {
        recording: {n: shared for n in each if n in stored and (shared := overlap(own, stored[n]))}
        for (recording, own), each in zip(prints, likely, strict=True)
    }


def remove(recording: Recording) -> None:
    """Take a recording's fingerprint, rhythm and keys out of the indexes."""
    remove_fingerprint(recording)
    rhythm_index.remove(recording)


def remove_fingerprint(recording: Recording) -> None:
    for pk, fingerprint in _load([recording.pk]).items():
        keys = fingerprint.index_keys()
        sql.change(f"DELETE FROM {TABLE} WHERE recording_id = %s AND key {in_keys_sql()}", pk, keys)
        StoredFingerprint.objects.filter(pk=pk).delete()


def _load(recordings: Collection[int]) -> dict[int, Fingerprint]:
    select = f"SELECT recording_id, data FROM {PRINTS} WHERE recording_id {in_keys_sql()}"
    stored = sql.rows(select, list(recordings)) if recordings else []
    return {pk: Fingerprint.from_bytes(data) for pk, data in stored}


def _hits(keys: list[int]) -> list[tuple[int, int]]:
    """Return (key, recording id) for every entry with one of these keys."""
    return sql.rows(f"SELECT key, recording_id FROM {TABLE} WHERE key {in_keys_sql()}", keys)
