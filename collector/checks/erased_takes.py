"""Keeps keyed hashes of erased takes that earned pay, and tells whether a take matches them.

Each hash is of one key of the fingerprint index or of the rhythm index, so a take leaves about
seven for each second of speech, in no order and with no times. They are keyed with the
installation's secret and the campaign, and are kept only where the take's consent says so, until
the campaign closes.
"""

import hashlib
import json
import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import BinaryIO, NamedTuple, cast

from django.db import connection, transaction
from django.db.models import Max, Min, Q, QuerySet
from django.utils.crypto import salted_hmac

from collector.campaigns.models import Campaign, Speaker
from collector.checks import rhythm_index, scheduling
from collector.checks.jobs import COPY_SEARCH, FAST_CHECK
from collector.checks.key_lists import in_keys_sql
from collector.checks.models import StoredFingerprint
from collector.core import sql
from collector.core.refusals import Outage
from collector.core.storage import files, store
from collector.jobs.background import BEHIND_REQUESTS, in_the_background
from collector.jobs.models import Job
from collector.recordings.models import (
    ErasedHash,
    ErasedTake,
    Flag,
    Recording,
    Tombstone,
    UnhashedRhythm,
)
from qc.audio.fingerprint import Fingerprint
from qc.audio.rhythm import Rhythm
from qc.audio.rhythm_keys import index_entries, probe_keys
from qc.audio.samples import Clip
from qc.rules import Measurements, Rules

log = logging.getLogger(__name__)

REASON = "erased"
Kind = ErasedTake.Kind
Progress = Callable[..., None]


class Chance(NamedTuple):
    """The most keys that two different takes share: a number, and a share of their lengths.

    With no times to line up, only the count can tell a copy from one speaker's other speech.
    """

    keys: float
    share: float

    def limit(self, own: int, kept: int) -> float:
        """Return the limit for two takes with these numbers of keys."""
        return self.keys + self.share * math.sqrt(own * kept)


CHANCE = {Kind.FINGERPRINT: Chance(2, 0.03), Kind.RHYTHM: Chance(4, 0.12)}


def remember(campaign: Campaign, takes: Sequence[Recording]) -> None:
    """Keep the hashes of paid or claimed takes that are about to be erased.

    Their copies that are held already now say that the take was paid for. Call it under the
    campaign's lock, before the takes leave the indexes.
    """
    _note_on_copies(takes)
    allowed = {it.pk: it for it in takes if it.consent and it.consent.allows_erased_hashes}
    if not allowed or _is_closed(campaign):
        return
    stored = StoredFingerprint.objects.filter(pk__in=allowed).values_list("pk", "data")
    prints = [
        (sorted(_hashes(campaign.pk, Fingerprint.from_bytes(data).index_keys())), pk)
        for pk, data in stored
    ]
    for hashes, pk in sorted(prints):  # So that the rows do not follow the order of the takes.
        take = allowed[pk]
        searched = not _unfinished().filter(subject=pk).exists()
        fields = {"speaker_id": take.speaker_id, "spares_up_to": _last_spared(take, searched)}
        new = partial(ErasedTake.objects.create, campaign=campaign, **fields)
        if hashes:
            _store(new(kind=Kind.FINGERPRINT), hashes)
        if (keys := rhythm_index.keys_of(take)) is None:
            speech = Measurements(**take.measurement.figures).rhythm_spans
            UnhashedRhythm.objects.create(take=new(kind=Kind.RHYTHM), uuid=take.uuid, speech=speech)
        elif keys:
            _store_rhythm(new(kind=Kind.RHYTHM), keys, searched)


def hash_unsearched(tombstone: Tombstone, progress: Progress) -> None:
    """If an erased take's rhythm is still to be hashed, do it. Call this before its files go."""
    rows = UnhashedRhythm.objects.filter(uuid=tombstone.uuid).select_related("take")
    if not (unhashed := rows.first()):
        return
    measure = partial(_rhythm_keys, tombstone.files[0], unhashed.speech)
    keys = in_the_background(measure, progress, BEHIND_REQUESTS)
    with transaction.atomic():
        tombstone.campaign.lock()
        if not rows.delete()[0]:  # The campaign closed meanwhile, or the claim was given up.
            return
        if keys:
            _store_rhythm(unhashed.take, keys, searched=False)
        else:
            unhashed.take.delete()


def matches_fingerprint(take: Recording, fingerprint: Fingerprint) -> bool:
    """Return whether a take has the sound of an erased one."""
    if not _any_erased(take.campaign_id, Kind.FINGERPRINT.value):
        return False
    probes = {key: key for key in fingerprint.probe_keys()}
    return _matches(take, Kind.FINGERPRINT, len(fingerprint.landmarks), [probes])


def matches_rhythm(take: Recording, rhythm: Rhythm, progress: Progress | None = None) -> bool:
    """Return whether a take is an erased one at another speed or pitch.

    It hashes about a thousand probes for each second of speech, so call it outside the lock.
    """
    if not _any_erased(take.campaign_id, Kind.RHYTHM.value):
        return False
    return _matches(take, Kind.RHYTHM, len(index_entries(rhythm)), probe_keys(rhythm), progress)


def forget_unpaid(person: Speaker, *, paid: bool) -> None:
    """Erase the hashes of a person, and of those merged with them, whose claim has ended.

    Pass `paid` if any payment for their speech stands, to them or as a volunteer's fee. Then every
    hash stays: a payment is for a sum of seconds, so any of their takes may be among those it paid.
    Call it under the campaign's lock.
    """
    if not paid:
        ErasedTake.objects.filter(speaker__in=person.same_person()).delete()


def forget_if_closed(campaign: Campaign) -> None:
    """Erase all the hashes of a closed campaign, once no healthy check is left to use them.

    Opening it again does not bring them back. Call it outside a transaction.
    """
    if not any(_any_erased(campaign.pk, it) for it in Kind.values) or not _is_closed(campaign):
        return
    with transaction.atomic():
        campaign.lock()
        checking = _with_jobs(campaign, _unfinished().filter(error=""))
        if _is_closed(campaign) and not checking.exists():
            ErasedTake.objects.filter(campaign=campaign).delete()


def _matches(
    take: Recording,
    kind: Kind,
    own: int,
    probes: Iterable[dict[int, int]],
    progress: Progress | None = None,
) -> bool:
    """Return whether a take with `own` keys finds too many of one erased take's by its probes.

    Each probe has a label, and those with one label count once: a syllable of a stock phrase would
    otherwise count for every time that the erased take said it.
    """
    hashes, takes = ErasedHash._meta.db_table, ErasedTake._meta.db_table
    hits: defaultdict[int, dict[int, int]] = defaultdict(dict)
    with connection.cursor() as cursor:
        for block in probes:
            labels = dict(zip(_hashes(take.campaign_id, block), block.values(), strict=True))
            cursor.execute(
                f"SELECT take_id, value FROM {hashes} WHERE value {in_keys_sql()}",
                [json.dumps(sorted(labels))],
            )
            for erased, value in cursor.fetchall():
                hits[erased][value] = labels[value]
            if progress:
                progress()
        shared = {erased: len(set(found.values())) for erased, found in hits.items()}
        chance = CHANCE[kind]
        likely = [erased for erased, count in shared.items() if count > chance.limit(own, count)]
        if not likely:
            return False
        cursor.execute(
            f"SELECT id, (SELECT count(*) FROM {hashes} WHERE take_id = {takes}.id) FROM {takes} "
            f"WHERE id {in_keys_sql()} AND kind = %s AND spares_up_to < %s",
            [json.dumps(likely), kind.value, take.arrival],
        )
        return any(shared[erased] > chance.limit(own, kept) for erased, kept in cursor.fetchall())


def _last_spared(take: Recording, searched: bool) -> int:
    """Return the id up to which no recording is an unnoticed copy of a take.

    So an original is never held for its own erased copy.
    """
    takes = take.campaign.recordings
    uncompared = _with_jobs(take.campaign, _unfinished()) if searched else takes.all()
    first = uncompared.filter(pk__gt=take.pk).aggregate(first=Min("pk"))["first"]
    return first - 1 if first else takes.aggregate(last=Max("pk"))["last"]


def _store(erased: ErasedTake, hashes: list[int]) -> None:
    """Store hashes by their values, so that the rows keep no order of the keys."""
    ErasedHash.objects.bulk_create(ErasedHash(value=it, take=erased) for it in sorted(hashes))


def _store_rhythm(erased: ErasedTake, keys: list[int], searched: bool) -> None:
    """Store a rhythm's hashes, and repeat the later takes' searches that could have missed it.

    Those are the running ones and, unless the erased take's own search had ended, the finished.
    """
    _store(erased, _hashes(erased.campaign_id, keys))
    later = Recording.objects.filter(campaign=erased.campaign_id, pk__gt=erased.spares_up_to)
    running = Q(pk__in=_unfinished().filter(state=Job.State.RUNNING).values("subject"))
    finished = ~Q(pk__in=_unfinished().values("subject"))
    again = later.filter(running if searched else running | finished).exclude(voiced_ms=None)
    scheduling.request_copy_searches(again)


def _rhythm_keys(original: str, speech: list[tuple[float, float]], progress: Progress) -> list[int]:
    """Measure an original's keys. If that fails it has none, since it must still be erased."""
    from qc.audio.decode import decode  # The web server need not load the decoders.

    try:
        with files.storage_access(), suppress(FileNotFoundError), store().open(original) as file:
            samples = decode(cast(BinaryIO, file.file), Rules().unlimited(), progress)
            return index_entries(Rhythm.of(Clip(samples, speech), progress))[:, 0].tolist()
    except Outage:
        raise
    except Exception:
        log.exception("An erased take leaves no hashes of its rhythm.")
    return []


def _unfinished() -> QuerySet[Job]:
    """Return the unfinished fast checks and copy searches."""
    return scheduling.unfinished_jobs(FAST_CHECK, COPY_SEARCH)


def _with_jobs(campaign: Campaign, jobs: QuerySet[Job]) -> QuerySet[Recording]:
    return campaign.recordings.filter(source=None, pk__in=jobs.values("subject"))


def _note_on_copies(takes: Sequence[Recording]) -> None:
    """Tell reviewers, who might otherwise accept a copy because its original is gone."""
    originals = [str(take.uuid) for take in takes]
    flags = list(Flag.objects.filter(name="duplicate", evidence__of__in=originals))
    for flag in flags:
        flag.evidence["reason"] = REASON
    Flag.objects.bulk_update(flags, ["evidence"])


def _hashes(campaign_id: int, keys: Iterable[int]) -> list[int]:
    """Return the keys' hashes as 64-bit integers."""
    secret = salted_hmac("erased takes", str(campaign_id), algorithm="sha256").digest()
    keyed, hashes = hashlib.blake2s(key=secret, digest_size=8), []
    for key in keys:
        one = keyed.copy()
        one.update(key.to_bytes(8))
        hashes.append(int.from_bytes(one.digest(), signed=True))
    return hashes


def _is_closed(campaign: Campaign) -> bool:
    # Read again, since the caller's copy can be from before the lock.
    return Campaign.objects.filter(pk=campaign.pk, state=Campaign.State.CLOSED).exists()


def _any_erased(campaign: int, kind: str) -> bool:
    select = "SELECT 1 FROM recordings_erasedtake WHERE campaign_id = %s AND kind = %s LIMIT 1"
    return bool(sql.rows(select, campaign, kind))
