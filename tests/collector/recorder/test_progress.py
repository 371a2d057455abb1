"""Real speech and real noise, all the way from upload to credit."""

import io

import pytest

from qc.audio.analysis import analyse
from qc.rules import Rules
from tests.support.clips import wav
from tests.support.factories import App, make_campaign, measured, run_jobs
from tests.support.needs import shared


def voiced_s(samples):
    return analyse(io.BytesIO(wav(samples)), Rules()).measurements.voiced_s


@pytest.mark.long
def test_300_voiced_seconds_qualify_and_just_short_does_not(db, vad):
    app = App(make_campaign(size=60))
    clips = (analyse(path, Rules()).samples for path in sorted(shared("speech").glob("ls*/*.flac")))
    while (missing := 300 - app.get("progress")["credited_s"]) > 0.5:
        samples = next(clips)
        # Leave either room for one more take, or under half a second.
        if voiced_s(samples) > missing - 3:
            if voiced_s(samples) < missing:
                continue
            while voiced_s(samples) >= missing:
                samples = samples[:-3200]
        app.send(wav(samples))
        run_jobs()
    short = app.get("progress")
    assert 299.5 <= short["credited_s"] < short["required_s"] == 300
    assert not short["qualified"]
    assert short["duration_s"] > 300

    app.send(wav(next(clips)))
    run_jobs()
    assert app.get("progress")["qualified"]
    assert app.speaker.qualified_at


def test_exactly_300_seconds_is_enough(app):
    for _ in range(29):
        measured(app.speaker, 10.1)
    measured(app.speaker, 7.09)
    assert not app.get("progress")["qualified"]
    measured(app.speaker, 0.01)
    assert app.get("progress")["qualified"]


@pytest.mark.long
def test_all_of_the_noise_earns_nothing(db, vad):
    noises = sorted(shared("noise").iterdir())
    app = App(make_campaign(size=len(noises)))
    for noise in noises:
        app.send(noise.read_bytes())
    run_jobs()
    progress = app.get("progress")
    assert (progress["recordings"], progress["pending"]) == (len(noises), 0)
    assert progress["credited_s"] == 0
