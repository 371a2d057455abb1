"""Indexes every take in the shared data, then searches for them and for changed copies of some."""

import time
import tracemalloc
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from django.db import connection, transaction

from collector.checks import rhythm_index
from collector.operations.upgrade import migrate
from collector.recordings.models import Recording
from qc.audio.analysis import analyse
from qc.audio.fingerprint import Fingerprint
from qc.audio.rhythm import MIN_EVIDENCE, Rhythm
from qc.audio.rhythm_keys import best_fits, find_copies, index_entries
from qc.audio.samples import FRAMES_PER_S, Clip
from qc.audio.suffixes import AUDIO_SUFFIXES
from qc.duplicates import MemoryRhythmIndex
from qc.rules import Rules
from tests.benchmarks import full_index
from tests.benchmarks.changed_copies import EXTRAS, KINDS, changed_copy
from tests.qc.sounds import found, load
from tests.support.factories import make_campaign
from tests.support.needs import SHARED

TUNED_ON = ["speech", "indic", "malayalam"]
# Not devices/ and collections/, which hold the same few sounds in many formats.
OTHERS = ["vaani", "learners", "spoken-captions", "meetings", "voices-nearby", "noise", "replays"]
TIMED_SIZES, TIMED_TAKES = (200, 2_000), 40


@dataclass(eq=False)
class Take:
    path: Path
    rhythm: Rhythm
    fingerprint: Fingerprint
    measuring_s: float
    row: Recording | None = None

    @property
    def name(self):
        return str(self.path.relative_to(SHARED))

    @property
    def seconds(self):
        return len(self.rhythm.voiced) / FRAMES_PER_S

    def within(self, *folders):
        return self.name.split("/")[0] in folders


def read(path):
    analysis = analyse(path, Rules().unlimited())
    started = time.process_time()
    rhythm = Rhythm.of(Clip(analysis.samples, analysis.measurements.rhythm_spans))
    return Take(path, rhythm, analysis.fingerprint, time.process_time() - started)


def index(campaign, take):
    take.row = campaign.recordings.create(sha256="0" * 64, size=1)
    rhythm_index.add(take.row, take.rhythm.envelope(), index_entries(take.rhythm))


def search(take, row=None):
    """Return how well a take fits each of its candidates, by their ids."""
    return best_fits(take.rhythm, rhythm_index.OtherTakes(row or take.row))


def report_cost(takes):
    """Time what the job does for a take, less the reading of its file and its commits."""
    started, walls = time.process_time(), time.monotonic()
    with transaction.atomic():
        for take in takes:
            rhythm_index.add(take.row, take.rhythm.envelope(), index_entries(take.rhythm))
            search(take)
    spent_s = time.process_time() - started + sum(take.measuring_s for take in takes)
    wall_s = time.monotonic() - walls + sum(take.measuring_s for take in takes)
    tracemalloc.start()
    search(max(takes, key=lambda take: take.seconds))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    per_take = 1000 * full_index.TAKE_S / sum(take.seconds for take in takes)
    print(
        f"       {Recording.objects.count():7,} takes: {spent_s * per_take:.0f} ms of CPU "
        f"({wall_s * per_take:.0f} ms in all) for {full_index.TAKE_S} s of audio, "
        f"{peak / 1e6:.0f} MB for a search, {database_bytes() / 1e6:,.0f} MB of database",
        flush=True,
    )
    return spent_s


def database_bytes():
    sizes = {
        "sqlite": "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()",
        "postgresql": "SELECT pg_database_size(current_database())",
    }
    with connection.cursor() as cursor:
        cursor.execute(sizes[connection.vendor])
        return cursor.fetchone()[0]


def different_takes(targets, takes):
    by_id, evidence = {take.row.pk: take for take in takes}, Counter()
    for take in takes:
        for pk, fit in search(take).items():
            pair = frozenset([take, by_id[pk]])
            if not all(each.within("replays") for each in pair):
                evidence[pair] = max(evidence[pair], fit.evidence)
    wrong = 0
    for (a, b), most in evidence.most_common():
        same = found(a.fingerprint, b.fingerprint)
        note = ", and the fingerprint finds the same audio" if same else ""
        print(f"         {most:.2f}: {' and '.join(sorted([a.name, b.name]))}{note}")
        wrong += most >= MIN_EVIDENCE
        if most < MIN_EVIDENCE:
            break
    for folder in ("vaani", "learners", "spoken-captions"):
        most = max(it for pair, it in evidence.items() if any(t.within(folder) for t in pair))
        print(f"         {most:.2f}: the most for a take of {folder}/")
    figure = f"{wrong} pairs among {len(takes):,} different takes reach {MIN_EVIDENCE} (none)"
    targets.expect(not wrong, figure)


def replays(targets, takes):
    """Each must match an earlier one."""
    most = [
        max([0] + [fits[it.row.pk].evidence for it in takes[:n] if it.row.pk in fits])
        for n, fits in enumerate(map(search, takes))
    ][1:]
    held = sum(it >= MIN_EVIDENCE for it in most)
    figures = ", ".join(f"{it:.1f}" for it in most)
    targets.expect(held == len(most) == 3, f"{held} later replays are held, with {figures} (all 3)")


def changed_copies(targets, copies, real):
    held, by_fingerprint, missed, by_chance = Counter(), 0, [], [0]
    for original, change, copy in copies:
        fits = search(copy, Recording(pk=0, campaign_id=original.row.campaign_id))
        by_chance += [fit.evidence for pk, fit in fits.items() if pk not in real]
        quickly = found(original.fingerprint, copy.fingerprint)
        by_fingerprint += quickly
        if quickly or (original.row.pk in fits and fits[original.row.pk].evidence >= MIN_EVIDENCE):
            held[change] += 1
        else:
            missed.append(copy.seconds)
    for kind in KINDS:
        counts = ", ".join(f"{held[kind, extra]} {extra}" for extra in EXTRAS)
        print(f"         {kind}, of {len(copies) // len(KINDS) // len(EXTRAS)}: {counts}")
    print(f"         seconds of those missed: {' '.join(f'{it:.1f}' for it in sorted(missed))}")
    share = held.total() / len(copies)
    figure = f"{share:.1%} of {len(copies):,} copies are held, {by_fingerprint} by the fingerprint"
    targets.expect(share >= 0.98, f"{figure} (98%)")
    if len(by_chance) > 1:
        figure = f"their best fit with a synthetic take is {max(by_chance):.2f}"
        targets.expect(max(by_chance) < MIN_EVIDENCE, f"{figure} (under {MIN_EVIDENCE})")


def originals_searched_last(targets, copies):
    held = 0
    for original, _, copy in copies:
        alone = MemoryRhythmIndex()
        alone.add("copy", copy.rhythm)
        quickly = found(copy.fingerprint, original.fingerprint)
        held += quickly or bool(find_copies(original.rhythm, alone))
    share = held / len(copies)
    targets.expect(share >= 0.98, f"{share:.1%} are held when the original is searched last (98%)")


def run(targets, sizes):
    migrate()
    campaign = make_campaign()
    takes = [
        read(path)
        for folder in TUNED_ON + OTHERS
        for path in sorted((SHARED / folder).rglob("*"))
        if path.suffix in AUDIO_SUFFIXES
    ]
    scored = [take for take in takes if take.within("vaani")]
    timed = scored[:TIMED_TAKES]
    rest = np.random.default_rng(0).permutation([take for take in takes if take not in timed])
    for count, take in enumerate([*timed, *rest], start=1):
        index(campaign, take)
        if count in TIMED_SIZES:
            small_s = report_cost(timed)
    different_takes(targets, takes)
    copies = [
        (take, change, read(changed_copy(take.path.stem, load(take.path), *change)))
        for take in scored
        for change in product(KINDS, EXTRAS)
    ]
    originals_searched_last(targets, copies)
    real = {take.row.pk for take in takes}
    for size in [len(takes), *sizes]:
        print(f"\namong {size:,} takes, of which {len(takes):,} are real", flush=True)
        if more := size - Recording.objects.count():
            full_index.fill_rhythms(more, [it.rhythm for it in takes if it.within(*TUNED_ON)])
            ratio = report_cost(timed) / small_s
            figure = f"a search costs {ratio:.1f} times as much as among {TIMED_SIZES[-1]:,}"
            name = f"copy search among {size} takes"
            targets.expect(ratio <= 2, f"{figure} (2 at most)", name=name, value=ratio)
        changed_copies(targets, copies, real)
        replays(targets, [take for take in takes if take.within("replays")])
