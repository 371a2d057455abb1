import json
from dataclasses import asdict, replace

import pytest

from qc.rules import Finding, Measurements, Rules, findings, qualifies

GOOD = Measurements(16.0, 12.0, 0.25, [[1.0, 13.0]], peak_db=-6, speech_db=-24, snr_db=30)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, {}),
        ({"voiced_s": 1.0, "silence_ratio": 0.7499}, {}),
        ({"voiced_s": 0.99}, {"too_short": True}),
        ({"silence_ratio": 0.75}, {"mostly_silent": False}),
        ({"silence_ratio": 0.75, "voiced_s": 3.0}, {"mostly_silent": False}),
        ({"silence_ratio": 0.75, "voiced_s": 2.99}, {"mostly_silent": True}),
        ({"clipped_ratio": 0.01}, {"clipped": False}),
        ({"speech_db": -50}, {"too_quiet": False}),
        ({"snr_db": 0.0}, {"noisy": False}),
        ({"pitched_ratio": 0.2}, {}),
        ({"pitched_ratio": 0.0}, {"whispered": False}),
        ({"background_s": 0.5}, {"background_speech": False}),
        ({"speech_db": None, "snr_db": None}, {}),
    ],
)
def test_which_measurements_hold_and_which_note(change, expected):
    found = findings(replace(GOOD, **change), Rules())
    assert {finding.name: finding.holds for finding in found} == expected


def test_stored_rules_apply_to_stored_measurements():
    rules = Rules(**json.loads(json.dumps(asdict(Rules(max_silence_ratio=0.2)))))
    stored = Measurements(**json.loads(json.dumps(asdict(GOOD))))
    evidence = {"silence_ratio": 0.25, "limit": 0.2}
    assert findings(stored, rules) == [Finding("mostly_silent", False, evidence)]


def test_rules_stored_by_an_earlier_version_take_the_defaults_of_newer_ones():
    hesitant = replace(GOOD, silence_ratio=0.8)
    assert not findings(hesitant, Rules(max_silence_ratio=0.75, min_voiced_s=1))[0].holds
    assert findings(hesitant, Rules(min_voiced_if_silent_s=20))[0].holds


def test_300_seconds_qualify_however_they_add_up():
    total = 0.0
    for _ in range(3_000):
        total += 0.1
    assert total < 300
    assert qualifies(total)
    assert not qualifies(299.99)
    assert qualifies(60, required_s=60)
