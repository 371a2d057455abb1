"""Real speech and real noise, all the way from upload to credit."""

import io
import uuid
from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from collector.jobs.models import Job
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


def test_one_request_gives_the_totals_and_a_takes_result(app):
    take = measured(app.speaker, 12, app.offered()[0], holds="late")
    take.flags.create(name="noisy", holds=False)
    progress = app.get(f"progress?take={take.uuid}")
    assert progress.pop("take") == app.take(take) == app.get("recordings")[0]
    assert app.take(take)["flags"] == ["late", "noisy"]
    assert progress == app.get("progress")
    assert (progress["held"], progress["wait_s"]) == (1, 0)


def test_it_says_nothing_of_a_take_that_is_gone_or_anothers(app, campaign):
    for take in (uuid.uuid4(), measured(App(campaign).speaker, 12).uuid):
        assert "take" not in app.get(f"progress?take={take}")
    refused = app.client.get(f"{app.url}/progress?take=7th")
    assert (refused.status_code, list(refused.json()["fields"])) == (400, ["take"])


def test_the_longer_checks_wait_the_later_a_phone_asks_again(app):
    app.send(b"audio")
    now = timezone.now()
    for delay_s, wait_s in ((-60, 0), (6, 2), (3600, 15)):
        Job.objects.update(due_at=now - timedelta(seconds=delay_s))
        with mock.patch("django.utils.timezone.now", return_value=now):
            assert app.get("progress")["wait_s"] == wait_s
