"""Adds checked recordings, each with its fingerprint and index keys, in minutes rather than days.

Evenly spread keys would never be met by chance. Here each code is a real one with some bits
flipped, and some real ones are drawn far more often than others.
"""

import uuid
from itertools import repeat

import numpy as np
from django.db import connection, transaction

from collector.checks.models import FingerprintKey, StoredFingerprint
from collector.jobs.models import Job
from collector.recordings.models import Recording
from qc.audio.fingerprint import DOUBTFUL_BITS, KEY_BITS, Fingerprint

LANDMARKS, BLOCK = 49, 10_000
FULL = 380_000
# Twice what real speech is estimated to find in a full index.
CHANCE_HITS = 48


def fill(count):
    real = np.concatenate(
        [Fingerprint.from_bytes(each.data).landmarks for each in StoredFingerprint.objects.all()]
    )
    template = Recording.objects.first()
    first = Recording.objects.latest("pk").pk + 1
    ids = range(first, first + count)
    chance, flip = np.random.default_rng(1), _flip_chance(len(real))
    weights = chance.lognormal(0, 1.5, len(real))
    keys = np.empty((count, LANDMARKS), np.int64)
    with transaction.atomic():
        _add_recordings(template, ids)
        for start in range(0, count, BLOCK):
            block = ids[start : start + BLOCK]
            marks = chance.choice(real, (len(block), LANDMARKS), p=weights / weights.sum())
            flips = chance.random((*marks.shape, 64), np.float32) < flip
            marks["code"] ^= np.packbits(flips, axis=2).view("<u8")[..., 0]
            marks["step"] = np.sort(marks["step"])
            keys[start : start + BLOCK] = marks["code"] % 2**KEY_BITS + 2**KEY_BITS
            data = (Fingerprint(each).to_bytes() for each in marks)
            rows = zip(block, data, repeat(template.campaign_id), repeat(0))
            _load(StoredFingerprint, ["recording_id", "data", "campaign_id", "serial"], rows)
        _load(FingerprintKey, ["key", "recording_id"], _in_order(keys.ravel(), first))
    with connection.cursor() as cursor:
        settle = {"sqlite": ["PRAGMA wal_checkpoint(TRUNCATE)"]}
        for statement in settle.get(connection.vendor, ["VACUUM ANALYZE", "CHECKPOINT"]):
            cursor.execute(statement)


def _flip_chance(real_codes):
    """A probe finds a code drawn from its own if no sure bit was flipped."""
    drawn_from_a_take = LANDMARKS * FULL * LANDMARKS / real_codes
    return 1 - (CHANCE_HITS / drawn_from_a_take) ** (1 / (KEY_BITS - DOUBTFUL_BITS))


def _in_order(keys, first):
    order = keys.argsort(kind="stable")
    for start in range(0, len(order), 10**6):
        part = order[start : start + 10**6]
        rows = zip(keys[part].tolist(), (first + part // LANDMARKS).tolist(), strict=True)
        yield from dict.fromkeys(rows)


def _add_recordings(template, ids):
    usual = _columns(template, but=("id", "uuid", "sha256")) | {"speaker_id": None}
    rows = ((pk, (name := uuid.uuid4().hex), name * 2, *usual.values()) for pk in ids)
    _load(Recording, ["id", "uuid", "sha256", *usual], rows)
    usual = _columns(Job(kind="fast_check", state="done"), but=("id", "subject"))
    _load(Job, ["subject", *usual], ((pk, *usual.values()) for pk in ids))


def _columns(row, but):
    return {
        field.column: field.get_db_prep_save(getattr(row, field.attname), connection)
        for field in row._meta.concrete_fields
        if field.column not in but
    }


def _load(model, columns, rows):
    target = f"{model._meta.db_table} ({', '.join(columns)})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
