"""The fingerprint index: which recordings in a campaign share audio with this one."""

from collections.abc import Iterator

from django.db import connection

from collector.checks.models import FingerprintKey, StoredFingerprint
from collector.recordings.models import Recording
from qc.audio.fingerprint import Fingerprint, Overlap, candidates, overlap

BATCH = 5000


def add(recording: Recording, fingerprint: Fingerprint) -> None:
    remove(recording)
    StoredFingerprint.objects.create(recording=recording, data=fingerprint.to_bytes())
    FingerprintKey.objects.bulk_create(
        FingerprintKey(key=key, recording_id=recording.pk) for key in fingerprint.index_keys()
    )


def remove(recording: Recording) -> None:
    if stored := StoredFingerprint.objects.filter(recording=recording).first():
        keys = Fingerprint.from_bytes(stored.data).index_keys()
        FingerprintKey.objects.filter(key__in=keys, recording_id=recording.pk).delete()
        stored.delete()


def matches(recording: Recording, fingerprint: Fingerprint) -> list[tuple[Recording, Overlap]]:
    hits = (hit for hit in _hits(fingerprint.probe_keys()) if hit[1] != recording.pk)
    likely = StoredFingerprint.objects.filter(recording__in=candidates(hits))
    found = {
        pk: shared
        for pk, data in likely.values_list("recording", "data")
        if (shared := overlap(fingerprint, Fingerprint.from_bytes(data)))
    }
    others = Recording.objects.filter(pk__in=found)
    return [(r, found[r.pk]) for r in others if r.campaign_id == recording.campaign_id]


def _hits(keys: list[int]) -> Iterator[tuple[int, int]]:
    # Plain SQL: the ORM takes longer to prepare a thousand parameters than the lookup takes.
    select = f"SELECT key, recording_id FROM {FingerprintKey._meta.db_table} WHERE key IN "
    with connection.cursor() as cursor:
        for start in range(0, len(keys), BATCH):
            batch = keys[start : start + BATCH]
            cursor.execute(f"{select}({','.join(['%s'] * len(batch))})", batch)
            yield from cursor.fetchall()
