"""Long captioned media through the workers of `batao serve`: whose words, how fast, how large.

`--only speakers` runs the hour alone, `--only size` the three hours; `--minutes` shortens either.
"""

import argparse
import json
import tempfile
from pathlib import Path

import av
import numpy as np

from qc.audio.samples import RATE
from qc.captions.alignment import align_captions
from qc.captions.fit import misfit
from qc.captions.formats import read_words
from qc.scoring.diarization import best_pairs
from qc.speech.pipeline import Plan, prepare
from tests.benchmarks.bench_deep_lane import cpu_s
from tests.benchmarks.bench_service import peak_mb
from tests.benchmarks.panel_show import SHARES, assemble, plain_srt, rolling_vtt
from tests.benchmarks.targets import Targets
from tests.support.server import Server, until

RIGHT_SPEAKER, TIMES_REAL_TIME, MOST_MB = 0.9, 30, 1500
HOUR_SEED, SHORTER_SEED = 1, 2  # So that a short trial is not a part of the hour.
OVER = """SELECT error FROM jobs_job
WHERE kind LIKE '%_check' AND (error != '' OR (lane = 'deep' AND state = 'done'))"""
QUEUE = """
from pathlib import Path
from collector.campaigns.models import Campaign
from collector.ingest.intake import queue_item
from collector.ingest.items import Item
from qc.captions.formats import read_words
audio = Path({audio!r})
words = read_words(audio.with_suffix(".vtt").read_bytes(), "show.vtt")
source = Campaign.objects.get().sources.create(name="Show", licence="CC-BY-4.0", key="show")
queue_item(source, Item("show", audio, words=words, captions="automatic", text_state="captions"))
"""


def write_opus(samples, path):
    with av.open(path, "w") as file:
        stream = file.add_stream("libopus", RATE, {"compression_level": "0"}, layout="mono")
        stream.bit_rate = 48_000
        for start in range(0, len(samples), 10 * RATE):
            block = samples[None, start : start + 10 * RATE]
            frame = av.AudioFrame.from_ndarray(block, "s16", "mono")
            frame.sample_rate, frame.pts = RATE, start
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


def through_the_workers(seconds, seed):
    """The true words; the stored pieces, turns and speech; each lane's CPU seconds and peak."""
    with tempfile.TemporaryDirectory() as folder:
        samples, truth = assemble(seconds, seed)
        audio = Path(folder) / "show.webm"
        write_opus(samples, audio)
        del samples
        audio.with_suffix(".vtt").write_bytes(rolling_vtt(truth))
        with Server(folder, BATAO_LANES="fast,slow,deep") as server:
            lanes = ("fast", "slow", "deep")
            pids = {lane: until(lambda n=lane: server.workers(n), "a worker")[0] for lane in lanes}
            server.python(QUEUE.format(audio=str(audio)))
            [(error,)] = until(lambda: server.sql(OVER), "both checks", 120 + seconds / 4, 1)
            assert not error, error
            costs = {lane: (cpu_s(pid), peak_mb(pid)) for lane, pid in pids.items()}
            [(pieces,)] = server.sql("SELECT pieces FROM checks_draft")
            [(figures,)] = server.sql("SELECT figures FROM recordings_measurement")
            turns = server.sql("SELECT start_s, end_s, label FROM checks_turn ORDER BY start_s")
    return truth, json.loads(pieces), turns, json.loads(figures)["speech"], costs


def right_speaker(truth, pieces):
    """The share of words, under the best one-to-one mapping of labels."""
    given = [(word, label) for _, _, text, label in pieces for word in text.split()]
    assert [word for word, _ in given] == [word[2] for word in truth], "Words were lost or added."
    labels, columns = np.unique([label for _, label in given], return_inverse=True)
    counts = np.zeros((len(SHARES), len(labels)))
    np.add.at(counts, ([word[3] for word in truth], columns), 1)
    return sum(counts[pair] for pair in best_pairs(counts.tolist())) / len(truth)


def report(seconds, seed, targets, *, speakers, size):
    truth, pieces, turns, speech, costs = through_the_workers(seconds, seed)
    changes = np.count_nonzero(np.diff([word[3] for word in truth]))
    print(f"{seconds / 60:g} minutes, {len(truth)} words, {changes} changes of speaker:")
    print(f"       {len({turn[2] for turn in turns})} labels for {len(SHARES)} voices")
    cue_timed = align_captions(read_words(plain_srt(truth), "show.srt"), turns, speech, seconds)
    for name, aligned in (("word-timed", pieces), ("cue-timed, same turns", cue_timed)):
        share = right_speaker(truth, aligned)
        figure = f"{name}: {share:.1%} of words get the right speaker"
        if speakers:
            targets.expect(share >= RIGHT_SPEAKER, f"{figure} (target 90%)")
        else:
            print(f"       {figure}")
    for lane, (spent_s, peak) in costs.items():
        print(f"       {lane} worker, start-up included: {spent_s:.0f} CPU s, {peak:.0f} MB")
    if size:
        speed = seconds / sum(spent_s for spent_s, _ in costs.values())
        peak = max(peak for _, peak in costs.values())
        targets.expect(speed >= TIMES_REAL_TIME, f"{speed:.0f} times real time a core (target 30)")
        targets.expect(peak < MOST_MB, f"largest worker: {peak:.0f} MB (target {MOST_MB})")
    if speakers:
        other = assemble(seconds, seed + 10)[1]
        for name, write in (("word-timed", rolling_vtt), ("cue-timed", plain_srt)):
            own, wrong = (
                misfit(read_words(write(words), name), speech, seconds) for words in (truth, other)
            )
            for whose, found, due in (("its own", own, False), ("another show's", wrong, True)):
                noted = found.evidence["why"] if found else "not noted"
                targets.expect(bool(found) == due, f"{whose} captions, {name}: {noted}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speakers", "size"])
    parser.add_argument("--minutes", type=float)
    options, targets = parser.parse_args(), Targets()
    prepare(Plan(words=False))
    seed = SHORTER_SEED if options.minutes else HOUR_SEED
    if options.only != "size":
        report((options.minutes or 60) * 60, seed, targets, speakers=True, size=False)
    if options.only != "speakers":
        report((options.minutes or 180) * 60, seed, targets, speakers=False, size=True)
    targets.finish()
