"""The fingerprint index: which recordings in a campaign share audio with this one."""

import json
import time

from django.db import connection
from django.db.models import QuerySet

from collector.checks.models import FingerprintKey, StoredFingerprint
from collector.recordings.models import Recording
from qc.audio.fingerprint import Fingerprint, Overlap, candidates, overlap

# Plain SQL with one parameter: a thousand of them take longer to prepare than the lookup takes.
KEYS = {
    "sqlite": "SELECT value FROM json_each(%s)",
    "postgresql": "SELECT value::bigint FROM json_array_elements_text(%s::json)",
}
AMONG = {"sqlite": "IN ({})", "postgresql": "= ANY (ARRAY({}))"}
TABLE = FingerprintKey._meta.db_table


class Search:
    """Begins outside the campaign's lock, so that uploads do not wait for the index."""

    def __init__(self, recording: Recording, fingerprint: Fingerprint) -> None:
        self.recording, self.fingerprint = recording, fingerprint
        self._seen = _last_serial(recording.campaign_id)
        hits = (hit for hit in _hits(fingerprint.probe_keys()) if hit[1] != recording.pk)
        self._found = self._compare(StoredFingerprint.objects.filter(pk__in=candidates(hits)))

    def conclude(self) -> dict[Recording, Overlap]:
        """Under the lock: adds what was checked meanwhile, and drops what was deleted."""
        campaign = self.recording.campaign_id
        newer = StoredFingerprint.objects.filter(campaign_id=campaign, serial__gt=self._seen)
        found = self._found | self._compare(newer.exclude(pk=self.recording.pk))
        others = Recording.objects.filter(pk__in=found)
        return {other: found[other.pk] for other in others if other.campaign_id == campaign}

    def _compare(self, others: QuerySet[StoredFingerprint]) -> dict[int, Overlap]:
        return {
            pk: shared
            for pk, data in others.values_list("pk", "data")
            if (shared := overlap(self.fingerprint, Fingerprint.from_bytes(data)))
        }


def add(recording: Recording, fingerprint: Fingerprint) -> None:
    remove(recording)
    # The clock keeps the serial of a deleted fingerprint from being used again.
    serial = max(_last_serial(recording.campaign_id) + 1, time.time_ns())
    StoredFingerprint.objects.create(
        recording=recording,
        data=fingerprint.to_bytes(),
        campaign_id=recording.campaign_id,
        serial=serial,
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {TABLE} (key, recording_id) "
            f"SELECT value, %s FROM ({KEYS[connection.vendor]}) AS keys",
            [recording.pk, json.dumps(fingerprint.index_keys())],
        )


def remove(recording: Recording) -> None:
    if stored := StoredFingerprint.objects.filter(recording=recording).first():
        keys = Fingerprint.from_bytes(stored.data).index_keys()
        FingerprintKey.objects.filter(key__in=keys, recording_id=recording.pk).delete()
        stored.delete()


def _last_serial(campaign_id: int) -> int:
    latest = StoredFingerprint.objects.filter(campaign_id=campaign_id).order_by("-serial")
    return latest.values_list("serial", flat=True).first() or 0


def _hits(keys: list[int]) -> list[tuple[int, int]]:
    among = AMONG[connection.vendor].format(KEYS[connection.vendor])
    with connection.cursor() as cursor:
        select = f"SELECT key, recording_id FROM {TABLE} WHERE key {among}"
        cursor.execute(select, [json.dumps(keys)])
        return cursor.fetchall()
