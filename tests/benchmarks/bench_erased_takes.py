"""How many resends the hashes of erased takes hold, how many other takes, and what they cost.

The limits were chosen on speech/, indic/, learners/ and malayalam/. The targets are on vaani/.
"""

import csv
import os
import random
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from itertools import product, zip_longest

import django
import numpy as np
from django.db import connection, transaction

from qc.audio.analysis import analyse
from qc.audio.rhythm import Envelope, Rhythm
from qc.audio.rhythm_keys import index_entries
from qc.audio.samples import FRAMES_PER_S, RATE, Clip
from qc.rules import Rules
from tests.benchmarks.changed_copies import EXTRAS, KINDS, changed_copy
from tests.benchmarks.duplicate_accuracy import copies
from tests.benchmarks.targets import Targets
from tests.qc.sounds import aac, decoded, fingerprint, load, measure, opus
from tests.support.needs import shared
from tests.support.server import PASSED_OVER

ERASED_TAKES, KEYS_A_TAKE = 10_000, 50
LATER = 2**40  # The id of a take that arrives after every erasure.
LONG_S = 8
NO_PRINT = fingerprint(np.zeros(RATE, np.int16))
NO_ENVELOPE, NO_ENTRIES = Envelope(np.empty(0, np.int8)), np.empty((0, 3), np.int64)


def with_erased(prints=(), entries=()):
    """A new campaign that paid for and erased takes with these fingerprints or rhythm entries."""
    from collector.checks import erased_takes, rhythm_index
    from collector.checks.models import StoredFingerprint
    from tests.support.factories import make_campaign

    with transaction.atomic():
        campaign = make_campaign(uuid.uuid4().hex, size=0)
        speaker = campaign.speakers.create(terms=campaign.current_terms())
        fields = {"speaker": speaker, "consent": campaign.current_consent(), "size": 1}
        for sound, rows in zip_longest(prints, entries):
            take = campaign.recordings.create(**fields)
            data = (NO_PRINT if sound is None else sound).to_bytes()
            StoredFingerprint.objects.create(recording=take, data=data)
            rhythm_index.add(take, NO_ENVELOPE, NO_ENTRIES if rows is None else rows)
            erased_takes.remember(campaign, [take])
    return campaign


def count_held(campaign, prints):
    from collector.checks.erased_takes import matches_fingerprint

    later = campaign.recordings.model(pk=LATER, campaign=campaign)
    return sum(matches_fingerprint(later, each) for each in prints)


def count_held_by_rhythm(campaign, rhythms):
    from collector.checks.erased_takes import matches_rhythm

    later = campaign.recordings.model(pk=LATER, campaign=campaign)
    return sum(matches_rhythm(later, each) for each in rhythms)


def rhythm_of(samples):
    return Rhythm.of(Clip(samples, measure(samples).rhythm_spans))


def clips_by_speaker(folder):
    paths = defaultdict(list)
    with (shared(folder) / "index.tsv").open() as index:
        for row in csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE):
            paths[row["speaker"]].append(shared(folder) / row["file"])
    return paths.values()


def resends(targets, clips, prints):
    chance, campaign = np.random.default_rng(0), with_erased(prints)
    fillers = [load(own[0]) for own in clips_by_speaker("spoken-captions")]
    sent, held = Counter(), Counter()
    for clip in clips:
        versions = {"whole": clip, "whole, AAC 32k": decoded(aac(clip, 32_000))}
        versions["whole, Opus 12k"] = decoded(opus(clip, 12_000))
        if measure(clip).voiced_s > 5:
            versions |= copies(clip, fillers, chance)
        for name, samples in versions.items():
            sent[name] += 1
            held[name] += count_held(campaign, [fingerprint(samples)])
    for name in sent:
        print(f"         {name:34}{held[name]:4} of{sent[name]:4}")
    for kind, least in (("whole", 0.98), ("trimmed", 0.9)):
        found, of = (sum(n for name, n in it.items() if kind in name) for it in (held, sent))
        figure = f"{found} of {of} {kind} resends held, {found / of:.1%} ({least:.0%})"
        targets.expect(found / of >= least, figure)


def other_takes(targets, prints):
    wrong = sum(
        count_held(with_erased([erased]), prints[:n] + prints[n + 1 :])
        for n, erased in enumerate(prints)
    )
    pairs = len(prints) * (len(prints) - 1)
    targets.expect(not wrong, f"{wrong} of {pairs:,} pairs of different takes match (0)")


def same_speaker(folder, clips_a_take):
    """The hardest case: each speaker erases every other take, and the rest are looked up."""
    held = sent = 0
    for paths in clips_by_speaker(folder):
        clips = [decoded(path.read_bytes()) for path in paths]
        starts = range(0, len(clips), clips_a_take)
        prints = [fingerprint(np.concatenate(clips[n : n + clips_a_take])) for n in starts]
        held += count_held(with_erased(prints[::2]), prints[1::2])
        sent += len(prints[1::2])
    print(f"       {held} of {sent} takes of {folder}/ match their own speaker's erased ones")


def changed_resends(targets, paths, rhythms):
    from tests.benchmarks.copy_accuracy import read

    campaign = with_erased(entries=map(index_entries, rhythms))
    sent, held = Counter(), Counter()
    for path, (kind, extra) in product(paths, product(KINDS, EXTRAS)):
        samples = load(path)
        copy = read(changed_copy(path.stem, samples, kind, extra))
        length = f"originals {'of' if len(samples) >= LONG_S * RATE else 'under'} {LONG_S} s"
        found = count_held_by_rhythm(campaign, [copy.rhythm])
        for name in (f"{kind}, {extra}", length):
            sent[name] += 1
            held[name] += found
    for name in sorted(sent):
        print(f"         {name:34}{held[name]:4} of{sent[name]:4}")
    found, of = (it[f"originals of {LONG_S} s"] for it in (held, sent))
    figure = f"{found} of {of} changed resends of {LONG_S} s or more held, {found / of:.1%} (90%)"
    name = "changed resends of erased takes"
    targets.expect(found / of >= 0.9, figure, name=name, value=found / of)


def other_rhythms(targets, name, rhythms):
    """Each take is looked up among those that were erased before it arrived."""
    from collector.checks.erased_takes import matches_rhythm

    takes = with_erased(entries=map(index_entries, rhythms)).recordings.order_by("pk")
    wrong = sum(map(matches_rhythm, takes, rhythms))
    pairs = len(rhythms) * (len(rhythms) - 1) // 2
    targets.expect(not wrong, f"{wrong} of {pairs:,} pairs of {name} match by rhythm (0)")


def long_takes(folder, seconds):
    """Each speaker's clips, joined into takes of about this length."""
    for paths in clips_by_speaker(folder):
        samples = np.concatenate([decoded(path.read_bytes()) for path in paths])
        yield from np.array_split(samples, max(round(len(samples) / RATE / seconds), 1))


def ms_a_take(work, takes):
    before = time.process_time()
    work()
    return (time.process_time() - before) * 1000 / len(takes)


def with_many_erased():
    """A campaign with random hashes of both kinds, for ERASED_TAKES takes."""
    from collector.recordings.models import ErasedHash, ErasedTake

    campaign, chance = with_erased(), random.Random(0)
    fields = {"campaign": campaign, "speaker": campaign.speakers.get()}
    kinds = ErasedTake.Kind.values * ERASED_TAKES
    takes = ErasedTake.objects.bulk_create(ErasedTake(kind=kind, **fields) for kind in kinds)
    rows = [(chance.getrandbits(64) - 2**63, it.pk) for it in takes for _ in range(KEYS_A_TAKE)]
    with transaction.atomic(), connection.cursor() as cursor:
        insert = f"INSERT INTO {ErasedHash._meta.db_table} (value, take_id) VALUES (%s, %s)"
        cursor.executemany(insert, rows)
    return campaign


def rhythm_cost(empty, full, rhythms):
    without_ms = ms_a_take(lambda: count_held_by_rhythm(empty, rhythms), rhythms)
    with_ms = ms_a_take(lambda: count_held_by_rhythm(full, rhythms), rhythms)
    seconds = np.mean([len(each.voiced) for each in rhythms]) / FRAMES_PER_S
    print(
        f"       CPU ms to look up a rhythm of {seconds:.1f} s: {without_ms:.2f} with no hashes, "
        f"{with_ms:.1f} among {ERASED_TAKES:,} erased takes"
    )


def cost(targets, empty, full, paths, prints):
    analysis_ms = ms_a_take(lambda: [analyse(path, Rules()) for path in paths], paths)
    without_ms = ms_a_take(lambda: count_held(empty, prints), prints)
    with_ms = ms_a_take(lambda: count_held(full, prints), prints)
    print(f"       CPU ms a take: {analysis_ms:.1f} to analyse it, and to look it up")
    targets.expect(without_ms <= analysis_ms / 100, f"{without_ms:.2f} with no hashes (1% of that)")
    figure = f"{with_ms:.2f} among {ERASED_TAKES:,} erased takes (50%, as for a full index)"
    targets.expect(with_ms <= analysis_ms / 2, figure)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in PASSED_OVER:
            os.environ.pop(name, None)
        os.environ |= {"BATAO_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "collector.settings"}
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        targets = Targets()
        paths = [path for own in clips_by_speaker("vaani") for path in own]
        clips = [load(path) for path in paths]
        prints = [fingerprint(clip) for clip in clips]
        resends(targets, clips, prints)
        other_takes(targets, prints)
        same_speaker("learners", 1)
        same_speaker("malayalam", 4)
        rhythms = [rhythm_of(clip) for clip in clips]
        changed_resends(targets, paths, rhythms)
        other_rhythms(targets, "takes of vaani/", rhythms)
        joined = [rhythm_of(each) for each in long_takes("malayalam", 60)]
        other_rhythms(targets, "one-minute takes of malayalam/", joined)
        empty, full = with_erased(), with_many_erased()
        cost(targets, empty, full, paths, prints)
        rhythm_cost(empty, full, rhythms)
    targets.finish()
