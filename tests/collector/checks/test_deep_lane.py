"""The deep lane's job, with the real models."""

from unittest import mock

import pytest

from collector.campaigns.models import Campaign
from collector.checks import deep_lane, scheduling
from collector.checks.models import Draft, Embedding, Estimate, Turn, VoicePrint
from collector.jobs import queue
from collector.jobs.models import Job
from collector.operations.demo import open_demo
from stimuli.models import Stimulus
from tests.support.clips import speech
from tests.support.factories import App, make_staff, run_jobs

pytestmark = pytest.mark.usefixtures("models")


def run_all():
    while queue.due().exists():
        run_jobs(Job.LANES)


def picture(name):
    return Stimulus.objects.get(name__startswith=name).pk


@pytest.fixture
def demo(db):
    return open_demo()


@pytest.mark.long
def test_a_take_is_transcribed_judged_and_shown_to_a_reviewer(client, demo, settings):
    app = App(demo, gender="male")
    right, wrong = app.send(speech(1), picture("market")), app.send(speech(5), picture("cricket"))
    run_all()
    assert "vegetable market" in right.draft.text
    assert settings.WHISPER_MODEL in right.draft.model
    assert {flag.name for flag in right.flags.all()} == {"gender_mismatch"}
    assert {flag.name for flag in wrong.flags.all()} == {"gender_mismatch", "off_topic"}
    assert (app.take(wrong)["status"], app.take(wrong)["flags"]) == ("accepted", ["off_topic"])
    assert 1 <= right.estimate.quality <= 5
    assert not scheduling.unfinished_speakers(demo)

    client.force_login(make_staff(demo, "coordinator"))
    case = client.get(f"/api/v1/campaigns/demo/review/recordings/{right.uuid}").json()
    assert "market" in case["draft"]["matched"]
    assert len({turn["label"] for turn in case["turns"]}) == 1
    assert client.get("/console/demo/checks/").context["matrix"]["male"] == (2, 0)


def test_without_consent_no_voice_is_kept_and_no_gender_guessed(app):
    recording = app.send(speech(1))
    run_all()
    assert (recording.estimate.gender, bool(recording.draft.text)) == ("", True)
    assert not Embedding.objects.exists()
    assert not VoicePrint.objects.exists()


@pytest.mark.long
def test_deleting_a_take_erases_all_that_was_heard_in_it(demo):
    app = App(demo)
    recording = app.send(speech(1))
    run_all()
    assert VoicePrint.objects.exists()
    app.client.delete(f"{app.url}/recordings/{recording.uuid}")
    assert not any(
        model.objects.exists() for model in (Draft, Turn, Embedding, Estimate, VoicePrint)
    )


def test_a_missing_model_is_shown_and_a_new_one_runs_over_old_takes(
    client, campaign, app, coordinator
):
    Campaign.objects.update(recogniser="/no/such/folder")
    recording = app.send(speech(1))
    run_all()
    assert app.take(recording)["status"] == "accepted"
    assert Job.objects.get(lane="deep").attempts == 0
    assert "/no/such/folder" in client.get("/console/trial/").text

    client.post("/console/trial/settings/checks/", {"checks": ["quality"]})
    client.post("/console/trial/checks/again")
    run_all()
    assert Estimate.objects.get().quality
    assert not Draft.objects.exists()
    assert not scheduling.unfinished_speakers(campaign)


@pytest.mark.long
def test_takes_share_a_batch_and_one_that_crashes_it_holds_up_no_other(app):
    takes = [app.send(speech(number)) for number in (1, 2, 3)]
    run_jobs()
    batches, real = [], deep_lane._run_batch

    def run_batch(batch, *rest):
        batches.append(batch)
        if takes[1] in batch:
            raise RuntimeError("broken")
        return real(batch, *rest)

    with mock.patch.object(deep_lane, "_run_batch", run_batch):
        run_all()
        queue.retry(Job.objects.all())
        run_all()
    # How often the broken one is tried alone depends on how long the others take.
    assert [batch for batch in batches if batch != [takes[1]]] == [takes, [takes[0]], [takes[2]]]
    assert [takes[1]] in batches
    assert {draft.recording for draft in Draft.objects.all()} == {takes[0], takes[2]}
    assert scheduling.backlog(app.speaker.campaign).because == ["RuntimeError: broken"]
