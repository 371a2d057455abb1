"""Credit for honest speakers: hesitant, on a telephone, whispering, or with a television on.

It scores the crowd and Vaani clips. Clean totals are compared with the released code, run from git.
The weights were fitted on other speakers; see background_weights.
"""

import json
import subprocess
import sys
import tempfile

import numpy as np

from qc.rules import Rules, findings
from tests.benchmarks.background_weights import by_speaker, televisions
from tests.benchmarks.targets import Targets
from tests.qc import scenes
from tests.qc.sounds import amr, at_8_khz, load, measure, mu_law, telephone_band
from tests.support.needs import ROOT, shared

RELEASED = "b8c58af"
VOICED_S = """
import json, pathlib, sys
from qc.audio.analysis import Rules, analyse
print(json.dumps([analyse(pathlib.Path(it), Rules()).measurements.voiced_s for it in sys.argv[1:]]))
"""
LINES = {
    "at 8 kHz": at_8_khz,
    "as mu-law": mu_law,
    "as AMR": amr,
    "through 300-3400 Hz": telephone_band,
}


def voiced_s(measured):
    return np.array([each.voiced_s for each in measured])


def flagged(name, measured):
    return sum(name in {it.name for it in findings(each, Rules())} for each in measured)


def credited_s(measured):
    return sum(m.voiced_s for m in measured if not any(it.holds for it in findings(m, Rules())))


def released_voiced_s(paths):
    with tempfile.TemporaryDirectory() as folder:
        code = subprocess.check_output(["git", "archive", RELEASED, "qc"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=code, cwd=folder, check=True)
        command = [sys.executable, "-c", VOICED_S, *paths]
        return np.array(json.loads(subprocess.check_output(command, cwd=folder)))


def keeps(targets, name, altered, clean, least=0.95):
    kept, each = voiced_s(altered).sum() / voiced_s(clean).sum(), voiced_s(altered)
    losers = np.count_nonzero(each < 0.8 * voiced_s(clean))
    figure = f"{kept:.1%} voiced: {name} ({least:.0%}); {losers} of {len(clean)} lose over a fifth"
    targets.expect(kept >= least, figure, name=name, value=kept)


def clean_totals_stay(targets, name, paths, clean):
    change = voiced_s(clean).sum() / released_voiced_s(paths).sum() - 1
    noted = ", ".join(f"{flagged(it, clean)} {it}" for it in ("background_speech", "whispered"))
    figure = f"{change:+.1%} voiced: {name} against {RELEASED} (2%); of {len(clean)}, {noted}"
    targets.expect(abs(change) < 0.02, figure)


def pauses_cost_nothing(targets, name, paused, clean):
    kept = credited_s(paused) / credited_s(clean)
    held = sum(any(it.holds for it in findings(each, Rules())) for each in paused)
    figure = f"{kept:.1%} credited at once: {name} (95%); {held} of {len(clean)} held"
    targets.expect(kept >= 0.95, figure, name=name, value=kept)


def speech_behind_earns_nothing(targets, name, clips, alone):
    others = televisions(scored=True)
    heard = [(clip, own) for clip, own in zip(clips, alone, strict=True) if own.voiced_s]
    total = voiced_s(alone).sum()
    for decibels in (10, 15):
        mixed = [
            measure(scenes.with_speech_behind(clip, others[n % len(others)], decibels))
            for n, (clip, _) in enumerate(heard)
        ]
        got = voiced_s(mixed).sum() / total
        uncut = got + sum(each.background_s for each in mixed) / total
        pairs = zip(mixed, heard, strict=True)
        own = sum((scenes.frames_of(m) & scenes.frames_of(o)).sum() for m, (_, o) in pairs) / 100
        case = f"{name}, speech {decibels} dB behind"
        figure = f"{got:.0%} voiced: {case} (95 to 120%); {uncut:.0%} if all speech counted"
        figure += f"; {own / total:.0%} of the speaker's own frames kept"
        targets.expect(0.95 <= got <= 1.2, figure, name=case, value=got)


def whisperers_are_told(targets, name, clips, clean):
    measured = [measure(scenes.whispered(clip)) for clip in clips]
    told = sum(bool(flagged("whispered", [it]) + flagged("too_short", [it])) for it in measured)
    kept = voiced_s(measured).sum() / voiced_s(clean).sum()
    figure = f"{told} of {len(clips)} told to speak up: {name}, whispered (90%); {kept:.0%} voiced"
    targets.expect(told >= 0.9 * len(clips), figure)


def score(targets, name, speakers):
    paths = [path for own in speakers for path in own]
    clips = [load(path) for path in paths]
    clean = [measure(clip) for clip in clips]
    clean_totals_stay(targets, name, paths, clean)
    for how, alter in (LINES | scenes.OWN_VOICE).items():
        keeps(targets, f"{name} {how}", [measure(alter(clip)) for clip in clips], clean)
    hesitant = [scenes.with_pauses(clip) for clip in clips]
    paused = [measure(clip) for clip in hesitant]
    pauses_cost_nothing(targets, f"{name} with pauses", paused, clean)
    speech_behind_earns_nothing(targets, name, clips, clean)
    speech_behind_earns_nothing(targets, f"{name} with pauses", hesitant, paused)
    whisperers_are_told(targets, name, clips, clean)

    long = [np.concatenate([load(path) for path in own]) for own in speakers if len(own) > 1]
    measured = [measure(clip) for clip in long]
    kept = 1 - sum(each.background_s for each in measured) / voiced_s(measured).sum()
    targets.expect(kept > 0.98, f"{kept:.1%} voiced: {name}, each speaker's clips as one (98%)")


def noise_on_a_telephone():
    noises = [load(path) for path in sorted(shared("noise").iterdir())]
    for how, alter in LINES.items():
        measured = [measure(alter(noise)) for noise in noises]
        share = voiced_s(measured).sum() / sum(each.duration_s for each in measured)
        print(f"       {share:.1%} of noise {how} is voiced; {credited_s(measured):.1f} s credited")


if __name__ == "__main__":
    targets = Targets()
    score(targets, "crowd", by_speaker("speech", "crowd"))
    score(targets, "Vaani", by_speaker("vaani"))
    noise_on_a_telephone()
    targets.finish()
