import io
import wave
from datetime import timedelta
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from django.core.files.storage import default_storage

from collector.checks import fast_lane, working_copies
from collector.checks.jobs import FAST_CHECK
from collector.checks.models import FingerprintKey
from collector.checks.scheduling import stuck_fast_checks
from collector.core.refusals import Outage
from collector.jobs import queue
from collector.jobs.models import Job
from collector.jobs.runner import run_job
from collector.privacy.deletion import delete_take
from collector.recordings.decisions import decide
from collector.recordings.models import Recording
from qc.audio.decode import decode
from qc.rules import Rules
from tests.support.clips import speech, wav
from tests.support.factories import App, make_campaign, make_staff, run_jobs

pytestmark = pytest.mark.usefixtures("vad")


def samples(number):
    return decode(io.BytesIO(speech(number)), Rules())


@pytest.mark.parametrize("number", [1, 6])
def test_speech_is_measured_and_credited(app, number):
    recording = app.send(speech(number))
    run_jobs()
    take = app.take(recording)
    assert (take["status"], take["flags"]) == ("accepted", [])
    assert 5 < take["voiced_s"] == app.get("progress")["credited_s"] < take["duration_s"]
    with wave.open(default_storage.open(recording.working_name)) as working:
        assert working.getparams()[:3] == (1, 2, 16000)
        assert working.getnframes() / 16000 == pytest.approx(take["duration_s"], abs=0.001)
    assert recording.segments.get().end_s == pytest.approx(take["duration_s"], abs=0.01)


def test_silence_is_held_and_the_speaker_is_told_why(app):
    recording = app.send(wav(np.zeros(80000)))
    run_jobs()
    take = app.take(recording)
    assert (take["status"], take["flags"]) == ("held", ["too_short", "mostly_silent"])
    assert "almost no speech" in take["message"]


def test_a_file_with_no_audio_is_rejected_and_its_stimulus_offered_again(app):
    recording = app.send(b"<html>not audio</html>")
    run_jobs()
    assert (app.take(recording)["status"], app.take(recording)["flags"]) == (
        "rejected",
        ["unreadable"],
    )
    assert recording.stimulus_id in app.offered()


@pytest.mark.parametrize("order", [1, -1])
def test_the_take_received_first_keeps_its_credit_whichever_is_checked_first(app, campaign, order):
    copier = App(campaign)
    first = app.send(speech(1))
    copy = copier.send(wav(np.concatenate([samples(2), samples(1)[20000:]]) * 0.5))
    for job in list(queue.due())[::order]:
        run_job(job.pk)
    assert app.take(first)["status"] == "accepted"
    assert copier.take(copy)["status"] == "held"
    assert copy.flags.get(name="duplicate").evidence["of"] == str(first.uuid)
    assert copier.get("progress")["credited_s"] == copier.speaker.credited_ms == 0


def test_a_clock_that_goes_back_does_not_make_the_copy_the_original(app, campaign):
    first, copy = app.send(speech(1)), App(campaign).send(speech(1))
    Recording.objects.filter(pk=copy.pk).update(received_at=first.received_at - timedelta(hours=1))
    run_jobs()
    assert dict(campaign.recordings.values_list("pk", "status")) == {
        first.pk: "accepted",
        copy.pk: "held",
    }


def test_a_copy_is_found_though_the_newest_take_is_deleted_during_its_check(
    app, campaign, monkeypatch
):
    newest = app.send(speech(2))
    run_jobs(["fast"])
    first, copy = app.send(speech(1)), App(campaign).send(wav(samples(1)[5000:]))
    commit = fast_lane._commit

    def overtaken(*arguments):
        monkeypatch.setattr(fast_lane, "_commit", commit)
        delete_take(newest)
        run_jobs(["fast"])
        commit(*arguments)

    monkeypatch.setattr(fast_lane, "_commit", overtaken)
    run_jobs(["fast"])
    assert copy.flags.get(name="duplicate").evidence["of"] == str(first.uuid)


def test_another_campaigns_audio_is_no_duplicate(app):
    elsewhere = App(make_campaign("other"))
    app.send(speech(1))
    recording = elsewhere.send(speech(1))
    run_jobs()
    assert elsewhere.take(recording)["status"] == "accepted"


def test_checking_again_changes_nothing_and_keeps_decisions(app, campaign):
    first, copy = app.send(speech(1)), app.send(speech(1))
    run_jobs()
    decide(campaign, [copy], make_staff(campaign, "reviewer"), "accept")

    def state():
        return (
            app.take(first),
            app.take(copy),
            FingerprintKey.objects.count(),
            first.segments.count(),
        )

    before = state()
    for recording in (first, copy):
        queue.enqueue(FAST_CHECK, recording.pk, version=2)
    run_jobs()
    assert state() == before
    assert Job.objects.filter(kind=FAST_CHECK, state="done").count() == 4


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("rot"), cut_short])
def test_damage_in_our_storage_never_decides_a_take(app, campaign, settings, damage):
    recording = app.send(speech(1))
    path = settings.MEDIA_ROOT / recording.original_name
    damage(path)
    run_jobs()
    assert app.take(recording)["status"] == "pending"
    stuck = stuck_fast_checks(campaign).get()
    assert (stuck.attempts, str(recording.uuid) in stuck.error) == (0, True)

    path.write_bytes(speech(1))
    queue.retry(stuck_fast_checks(campaign))
    run_jobs()
    assert app.take(recording)["status"] == "accepted"


def overwrite_header(path):
    path.write_bytes(bytes(44) + path.read_bytes()[44:])


def test_a_damaged_working_copy_is_refused_and_made_again(app, settings):
    recording = app.send(speech(1))
    run_jobs()
    recording.refresh_from_db()
    path = settings.MEDIA_ROOT / recording.working_name
    whole, before = path.read_bytes(), app.take(recording)
    for damage in (Path.unlink, cut_short, overwrite_header):
        damage(path)
        with pytest.raises(Outage, match=str(recording.uuid)):
            working_copies.require_whole(recording)
        run_jobs()
        working_copies.require_whole(recording)
        assert (path.read_bytes(), app.take(recording)) == (whole, before)
    assert Job.objects.get(kind=FAST_CHECK).state == "done"


def test_a_crash_while_judging_a_take_leaves_it_pending_for_another_try(app, campaign):
    recording = app.send(speech(1))
    with mock.patch("collector.recordings.credit.settle", side_effect=ValueError("a bug")):
        run_jobs()
    assert (app.take(recording)["status"], app.take(recording)["flags"]) == ("pending", [])
    assert stuck_fast_checks(campaign).get().error == "ValueError: a bug"
    queue.retry(stuck_fast_checks(campaign))
    run_jobs()
    assert (app.take(recording)["status"], recording.segments.count()) == ("accepted", 1)
