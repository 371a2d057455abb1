"""Keeps keyed hashes of erased takes that earned pay, and holds a take that matches them.

Each hash is of one index key, so a take leaves about four for each second of speech, in no order
and with no times. They are keyed with the installation's secret and the campaign, and are kept
only where the take's consent says so, until the campaign closes.
"""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from collector.campaigns.models import Campaign, Speaker
from collector.checks.key_lists import in_keys_sql
from collector.checks.models import StoredFingerprint
from collector.core.prepared import prepared
from collector.recordings.models import ErasedHash, ErasedTake, Flag, Recording
from qc.audio.fingerprint import Fingerprint

REASON = "erased"
# Two takes by one speaker can share this many keys, and this share of the geometric mean of their
# numbers of keys. With no times to line up, only the count can tell a copy from that.
CHANCE_KEYS, CHANCE_SHARE = 2, 0.03


def remember(campaign: Campaign, takes: Sequence[Recording]) -> None:
    """Keep the hashes of paid or claimed takes that are about to be erased.

    Their copies that are held already now say that the take was paid for. Call it under the
    campaign's lock, before the fingerprints go.
    """
    _note_on_copies(takes)
    speakers = {it.pk: it.speaker for it in takes if it.consent and it.consent.allows_erased_hashes}
    if not speakers or _is_closed(campaign):
        return
    stored = StoredFingerprint.objects.filter(pk__in=speakers).values_list("pk", "data")
    hashes = [
        (_hashes(campaign.pk, Fingerprint.from_bytes(data).index_keys()), pk) for pk, data in stored
    ]
    for values, pk in sorted(hashes):  # So that the rows do not follow the order of the takes.
        if values and (speaker := speakers[pk]):
            take = ErasedTake.objects.create(campaign=campaign, speaker=speaker)
            ErasedHash.objects.bulk_create(ErasedHash(value=value, take=take) for value in values)


def flag_resend(recording: Recording, fingerprint: Fingerprint) -> None:
    """Hold a take as a duplicate if it matches an erased one.

    Call it under the campaign's lock, so that a take erased during this check is not missed.
    """
    if matches_erased(recording.campaign_id, fingerprint):
        found = {"holds": True, "evidence": {"reason": REASON}}
        recording.flags.update_or_create(name="duplicate", defaults=found)


def matches_erased(campaign_id: int, fingerprint: Fingerprint) -> bool:
    """Return whether a fingerprint shares too many keys with one erased take to be other speech."""
    if not _any_erased(campaign_id):
        return False
    table = ErasedHash._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT count(*), (SELECT count(*) FROM {table} WHERE take_id = hit.take_id) "
            f"FROM {table} AS hit WHERE hit.value {in_keys_sql()} GROUP BY hit.take_id",
            [json.dumps(_hashes(campaign_id, fingerprint.probe_keys()))],
        )
        hits = cursor.fetchall()
    own = len(fingerprint.landmarks)
    return any(shared > CHANCE_KEYS + CHANCE_SHARE * math.sqrt(own * kept) for shared, kept in hits)


def forget_unpaid(person: Speaker, *, paid: bool) -> None:
    """Erase the hashes of a person, and of those merged with them, whose claim has ended.

    Pass `paid` if any payment for their speech stands, to them or as a volunteer's fee. Then every
    hash stays: a payment is for a sum of seconds, so any of their takes may be among those it paid.
    Call it under the campaign's lock.
    """
    if not paid:
        ErasedTake.objects.filter(speaker__in=person.same_person()).delete()


@transaction.atomic
def forget_if_closed(campaign: Campaign) -> None:
    """Erase all the hashes of a closed campaign. Opening it again does not bring them back."""
    campaign.lock()
    if _is_closed(campaign):
        ErasedTake.objects.filter(campaign=campaign).delete()


def _note_on_copies(takes: Sequence[Recording]) -> None:
    """Tell reviewers, who might otherwise accept a copy because its original is gone."""
    originals = [str(take.uuid) for take in takes]
    flags = list(Flag.objects.filter(name="duplicate", evidence__of__in=originals))
    for flag in flags:
        flag.evidence["reason"] = REASON
    Flag.objects.bulk_update(flags, ["evidence"])


def _hashes(campaign_id: int, keys: Iterable[int]) -> list[int]:
    """Return the keys' hashes as 64-bit integers, sorted so that they keep no order of the keys."""
    secret = salted_hmac("erased takes", str(campaign_id), algorithm="sha256").digest()
    keyed, hashes = hashlib.blake2s(key=secret, digest_size=8), []
    for key in keys:
        one = keyed.copy()
        one.update(key.to_bytes(8))
        hashes.append(int.from_bytes(one.digest(), signed=True))
    return sorted(hashes)


def _is_closed(campaign: Campaign) -> bool:
    # Read again, since the caller's copy can be from before the lock.
    return Campaign.objects.filter(pk=campaign.pk, state=Campaign.State.CLOSED).exists()


@prepared
def _any_erased(campaign: int) -> QuerySet:
    return ErasedTake.objects.filter(campaign=campaign).values_list("pk")[:1]
