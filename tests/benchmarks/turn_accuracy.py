"""Second voices in a take, and who speaks when in meetings."""

from itertools import product

import numpy as np

from qc.scoring.diarization import turn_errors
from qc.speech.diarization import find_turns, speaker_activity
from qc.speech.second_voice import find_split, flag_overlap
from qc.speech.speaker_models import load_encoder
from qc.speech.voice_windows import embed_windows, foreground
from qc.speech.voices import analyse_voice
from tests.benchmarks.second_voices import (
    TURN_S,
    Trial,
    behind,
    long_takes,
    talking_at_once,
    trials,
)
from tests.benchmarks.take_matching_accuracy import changed
from tests.benchmarks.voice_data import MODEL, SCALE, by_speaker, meetings

# The two sets of meetings share no speaker.
FIRST_FOLD = {"dev00", "dev01", "trn00", "trn01", "trn02", "trn03", "trn04", "sample"}
SETTINGS = list(product((0.3, 0.4, 0.5), (0.0, 0.25, 0.5, 1.0)))


def _quiet():
    """Nothing here holds a lease."""


def report_second_voices(sets, voices, targets):
    takes = sets["speech"]
    every = [Trial(take.clip, take.fold, "clip") for take in takes] + list(trials(takes))
    similarity = np.array([_similarity(trial.clip) for trial in every])
    kind, fold = np.array([t.kind for t in every]), np.array([t.fold for t in every])
    planted = np.array([trial.at_s is not None for trial in every])
    # Talking over can only add a note: it is counted against honest takes, and never for the rest.
    heard = [voices[take] for take in takes] + [
        analyse_voice(trial.clip, MODEL) if trial.at_s is None else None
        for trial in every[len(takes) :]
    ]
    overlap = np.array(
        [
            bool(voice and flag_overlap(voice.turns, foreground(trial.clip)))
            for voice, trial in zip(heard, every, strict=True)
        ]
    )

    def choose(rows):
        """Midway between the limit that catches 90% and the one that notes 1% of honest takes."""
        catching = np.quantile(similarity[rows & planted], 0.9)
        return (catching + np.quantile(similarity[rows & ~planted], 0.01)) / 2

    limits = np.array([choose(fold != 0), choose(fold != 1)])
    noted = (similarity < limits[fold]) | overlap
    print(f"Second voice: limits {limits.round(3)}; on all speakers {choose(fold >= 0):.3f}")
    for name in np.unique(kind):
        print(f"       {name}: {noted[kind == name].sum()} of {(kind == name).sum()} noted")
    caught, alarms = noted[planted].mean(), noted[~planted].mean()
    targets.expect(caught >= 0.9, f"{TURN_S} s turns caught: {caught:.1%} (target 90%)")
    targets.expect(alarms <= 0.05, f"false alarms: {alarms:.1%} (target 5%)")
    for name in ("learners", "vaani"):
        turns = [t for t in trials(sets[name]) if t.kind == "same gender"]
        found = sum(_similarity(trial.clip) < SCALE.second_voice for trial in turns)
        print(f"       as shipped, turns among {name}: {found} of {len(turns)} noted")
    for name, clips in [
        ("honest, about 70 s", long_takes(takes)),
        ("two talking at once", talking_at_once(takes)),
    ]:
        found = [bool(analyse_voice(clip, MODEL).second_voice) for clip in clips]
        print(f"       as shipped, {name}: {sum(found)} of {len(found)} noted")


def report_waiting(sets, voices, targets):
    """Honest speakers whose pay would wait, as recorded and with a television behind them."""
    waiting = _waiting("learners", sets["learners"], voices)
    targets.expect(len(waiting) <= 1, f"learners who wait: {waiting} (target 1)")
    crowd = [take for take in sets["speech"] if take.speaker.startswith("crowd")]
    takes = [take for take in crowd + sets["vaani"] if voices[take].embedding is not None]
    _waiting("crowd and Vaani", takes, voices)
    for decibels in (10, 15):
        mixed = list(behind(takes, sets["speech"] + sets["vaani"], decibels))
        heard = {take: analyse_voice(take.clip, MODEL) for take in mixed}
        waiting = _waiting(f"with speech {decibels} dB behind", mixed, heard)
        cosines = [
            voices[clean].embedding @ heard[take].embedding
            for clean, take in zip(takes, mixed, strict=True)
            if heard[take].embedding is not None
        ]
        median, tenth = np.quantile(cosines, [0.5, 0.1])
        print(f"       cosine to the clean embedding: median {median:.2f}, 90% over {tenth:.2f}")
        name = f"speakers who wait with speech {decibels} dB behind"
        targets.expect(not waiting, f"{name}: {waiting} (target 0)", name=name, value=len(waiting))


def _waiting(name, takes, voices):
    """Print the notes, and return the speakers with over half of their speech in noted takes."""
    speakers, notes, waiting = by_speaker(takes), np.zeros(2, int), []
    for speaker, own in speakers.items():
        noted = np.array([[bool(voices[t].second_voice) for t in own], changed(own, voices)])
        seconds = np.array([take.clip.voiced_s for take in own])
        notes += noted.sum(axis=1)
        if 2 * seconds[noted.any(axis=0)].sum() > seconds.sum():
            waiting.append(speaker)
    print(
        f"Noted as shipped, {name}: second_voice {notes[0]} and voice_changed {notes[1]} "
        f"of {len(takes)} takes; {len(waiting)} of {len(speakers)} speakers wait"
    )
    return waiting


def _similarity(clip):
    windows = embed_windows(clip, load_encoder(MODEL), _quiet)
    split = find_split(windows, SCALE) if windows else None
    return split.similarity if split else 1.0


def report_meetings(targets):
    table, first, shipped = [], [], 0
    for name, clip, truth in meetings():
        stretches = list(speaker_activity(clip.samples, load_encoder(MODEL), SCALE, _quiet))
        table.append(
            [turn_errors(truth, find_turns(iter(stretches), *setting)) for setting in SETTINGS]
        )
        first.append(name in FIRST_FOLD)
        shipped += np.array(
            turn_errors(truth, find_turns(iter(stretches)) if clip.voiced_s else [])
        )
    table, first = np.array(table), np.array(first)
    total = 0
    for scored in (first, ~first):
        best = table[~scored, :, :3].sum(axis=(0, 2)).argmin()
        total += table[scored, best].sum(axis=0)
        print(f"Turns: talking above {SETTINGS[best][0]}, pauses to {SETTINGS[best][1]} s bridged")
    missed, false, confused = total[:3] / total[3]
    der = missed + false + confused
    parts = f"missed {missed:.1%}, false {false:.1%}, confused {confused:.1%}"
    targets.expect(der <= 0.33, f"DER: {der:.1%}: {parts} (target 33%)")
    print(f"       as shipped (not held out): {shipped[:3].sum() / shipped[3]:.1%}")
