"""Adds checked recordings, with their fingerprints or rhythms, in minutes rather than days.

Evenly spread keys would never be met by chance. Here each fingerprint code is a real one with some
bits flipped, and some real ones are drawn far more often than others. Each rhythm is spliced from
real syllables.
"""

import uuid
from itertools import cycle

import numpy as np
from django.db import connection, transaction

from collector.checks.models import FingerprintKey, RhythmKey, StoredFingerprint, StoredRhythm
from collector.checks.rhythm_index import first_key
from collector.jobs.models import Job
from collector.recordings.models import Recording
from qc.audio.fingerprint import DOUBTFUL_BITS, KEY_BITS, Fingerprint
from qc.audio.rhythm import Rhythm
from qc.audio.rhythm_keys import index_entries
from qc.audio.samples import FRAMES_PER_S

LANDMARKS, BLOCK = 49, 10_000
FULL = 380_000
# Twice what real speech is estimated to find in a full index.
CHANCE_HITS = 48
TAKE_S, PIECE_FRAMES, DISTINCT = 16, 40, 38_000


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
            rows = zip(block, data, strict=True)
            _load(StoredFingerprint, ["recording_id", "data"], rows)
        _load(FingerprintKey, ["key", "recording_id"], _in_order(keys.ravel(), first))
    _settle()


def fill_rhythms(count, real):
    """Past DISTINCT takes the same rhythms come again, which costs a search as much as new ones."""
    speech = np.concatenate([rhythm.shapes[0, rhythm.voiced] for rhythm in real])
    template = Recording.objects.first()
    first = Recording.objects.latest("pk").pk + 1
    ids, chance = range(first, first + count), np.random.default_rng(first)
    stored, entries = [], []
    for pk in ids[:DISTINCT]:
        rhythm = _spliced(speech, chance)
        own = index_entries(rhythm)
        own[:, 0] += first_key(template.campaign_id)
        stored.append((rhythm.envelope().to_bytes(), own[:, 0].tobytes()))
        entries.append(np.insert(own, 3, pk, axis=1))
    entries = np.concatenate(entries)
    with transaction.atomic():
        _add_recordings(template, ids)
        rows = ((pk, *each) for pk, each in zip(ids, cycle(stored)))
        _load(StoredRhythm, ["recording_id", "envelope", "keys"], rows)
        rows = (
            (key, frame, code, pk)
            for key, frame, code, earliest in map(
                np.ndarray.tolist, entries[entries[:, 0].argsort()]
            )
            for pk in range(earliest, ids.stop, DISTINCT)
        )
        _load(RhythmKey, ["key", "frame", "code", "recording_id"], rows)
    _settle()


def _spliced(speech, chance):
    """Pieces of 0.4 s, each from another place and at another tempo, with no pause."""
    pieces = (TAKE_S * FRAMES_PER_S // PIECE_FRAMES, 1)
    starts = chance.integers(len(speech) - 2 * PIECE_FRAMES, size=pieces)
    frames = starts + np.arange(PIECE_FRAMES) * chance.uniform(0.8, 1.25, pieces)
    return Rhythm(speech[frames.astype(int).ravel()][None], np.ones(frames.size, bool))


def _settle():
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
