"""Indexes audio fingerprints, to find the recordings in a campaign that share audio."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import connection
from django.db.models import QuerySet

from collector.checks import rhythm_index
from collector.checks.key_lists import KEYS, in_keys_sql
from collector.checks.models import FingerprintKey, StoredFingerprint
from collector.core.prepared import prepared
from collector.recordings.models import Recording
from qc.audio.fingerprint import Fingerprint, Overlap, candidates, overlap

TABLE = FingerprintKey._meta.db_table


class Search:
    """A search for copies of some recordings of one campaign.

    It begins outside the campaign's lock, so that uploads do not wait for the index. The recordings
    need not have rows until it concludes.
    """

    def __init__(self, campaign_id: int, sought: Sequence[tuple[Recording, Fingerprint]]) -> None:
        self.campaign_id, self.sought = campaign_id, sought
        self._probes = [fingerprint.probe_keys() for _, fingerprint in sought]
        self._look_up()
        # Each against those before it, by their places in `sought`.
        prints = dict(enumerate(fingerprint for _, fingerprint in sought))
        before = [
            [n for n in each if n < place]
            for place, each in enumerate(self._candidates_among(prints))
        ]
        self._within = self._compare(before, prints)

    def conclude(self) -> dict[Recording, dict[Recording, Overlap]]:
        """Return each recording's overlaps with others, and add the recordings to the index.

        Call it under the campaign's lock. It takes in what was checked since the search began and
        drops what was deleted. A sought recording that still has no row is left out.
        """
        if self._newest and not _is_stored(self._newest, self._seen):
            self._look_up()  # Its serial may have been given out again, so "since" is unknown.
        newer = _load(
            StoredFingerprint.objects.filter(campaign_id=self.campaign_id, serial__gt=self._seen)
        )
        lately = self._compare(self._candidates_among(newer), newer)
        found = []
        for early, late, within in zip(self._found, lately, self._within, strict=True):
            beside = {self.sought[place][0].pk: shared for place, shared in within.items()}
            found.append(early | late | beside)
        rows = Recording.objects.filter(pk__in=set().union(*found))
        others = {other.pk: other for other in rows if other.campaign_id == self.campaign_id}
        _add(self.campaign_id, [each for each in self.sought if each[0].pk])
        return {
            recording: {others[pk]: shared for pk, shared in own.items() if pk in others}
            for (recording, _), own in zip(self.sought, found, strict=True)
            if recording.pk
        }

    def _look_up(self) -> None:
        """Search the index, and note how far it reached."""
        self._newest, self._seen = _newest(self.campaign_id)
        likely = self._candidates(_hits(sorted(set().union(*self._probes))))
        own = {recording.pk for recording, _ in self.sought}
        stored = StoredFingerprint.objects.filter(pk__in=set().union(*likely) - own)
        self._found = self._compare(likely, _load(stored))

    def _candidates_among(self, others: dict[int, Fingerprint]) -> list[list[int]]:
        return self._candidates(
            (key, n) for n, other in others.items() for key in other.index_keys()
        )

    def _candidates(self, hits: Iterable[tuple[int, int]]) -> list[list[int]]:
        """Return the ids worth comparing with each sought recording, from (key, id) hits."""
        by_key = defaultdict(list)
        for key, other in hits:
            by_key[key].append(other)
        return [
            candidates((key, n) for key in filter(by_key.__contains__, probes) for n in by_key[key])
            for probes in self._probes
        ]

    def _compare(
        self, likely: list[list[int]], others: dict[int, Fingerprint]
    ) -> list[dict[int, Overlap]]:
        """Return each sought recording's overlaps with its candidates, by their ids."""
        return [
            {n: shared for n in each if n in others and (shared := overlap(own, others[n]))}
            for (_, own), each in zip(self.sought, likely, strict=True)
        ]


def remove(recording: Recording) -> None:
    """Take a recording's fingerprint, rhythm and keys out of the indexes."""
    _remove(StoredFingerprint.objects.filter(recording=recording))
    rhythm_index.remove(recording)


def _load(stored: QuerySet[StoredFingerprint]) -> dict[int, Fingerprint]:
    return {pk: Fingerprint.from_bytes(data) for pk, data in stored.values_list("pk", "data")}


def _add(campaign_id: int, prints: list[tuple[Recording, Fingerprint]]) -> None:
    """Index these fingerprints, in place of any that their recordings had."""
    serial = _newest(campaign_id)[1] + 1  # Above those that are replaced, too.
    _remove(StoredFingerprint.objects.filter(pk__in=[recording.pk for recording, _ in prints]))
    StoredFingerprint.objects.bulk_create(
        StoredFingerprint(
            recording_id=recording.pk, data=it.to_bytes(), campaign_id=campaign_id, serial=serial
        )
        for recording, it in prints
    )
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {TABLE} (key, recording_id) "
            f"SELECT value, %s FROM ({KEYS[connection.vendor]}) AS keys",
            [(recording.pk, json.dumps(it.index_keys())) for recording, it in prints],
        )


def _remove(stored: QuerySet[StoredFingerprint]) -> None:
    for pk, fingerprint in _load(stored).items():
        with connection.cursor() as cursor:
            cursor.execute(
                f"DELETE FROM {TABLE} WHERE recording_id = %s AND key {in_keys_sql()}",
                [pk, json.dumps(fingerprint.index_keys())],
            )
        stored.filter(pk=pk).delete()


def _newest(campaign_id: int) -> tuple[int, int]:
    """Return the id and serial of the campaign's latest fingerprint, or zeros if it has none."""
    latest = StoredFingerprint.objects.filter(campaign_id=campaign_id).order_by("-serial")
    return latest.values_list("pk", "serial").first() or (0, 0)


@prepared
def _is_stored(pk: int, serial: int) -> QuerySet:
    return StoredFingerprint.objects.filter(pk=pk, serial=serial).values_list("pk")


def _hits(keys: list[int]) -> list[tuple[int, int]]:
    """Return (key, recording id) for every entry with one of these keys, in any campaign."""
    with connection.cursor() as cursor:
        select = f"SELECT key, recording_id FROM {TABLE} WHERE key {in_keys_sql()}"
        cursor.execute(select, [json.dumps(keys)])
        return cursor.fetchall()
