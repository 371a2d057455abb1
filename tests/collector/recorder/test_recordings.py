import uuid
from unittest import mock

import pytest
from django.core.files.storage import default_storage

from collector.checks.models import FingerprintKey
from collector.jobs.models import Job
from collector.recordings.models import Recording
from tests.support.clips import speech
from tests.support.factories import App, make_campaign, run_jobs

TAKE = uuid.uuid4()


def test_a_take_is_stored_as_sent_with_its_job(app):
    recording = app.send(speech(1))
    assert default_storage.open(recording.original_name).read() == speech(1)
    assert Job.objects.get().subject == recording.pk
    assert recording.consent.version == 1
    assert app.take(recording)["status"] == "pending"


def test_sending_it_again_changes_nothing(app):
    stimulus = app.offered()[0]
    assert [app.put(b"audio", stimulus, TAKE).status_code for _ in range(2)] == [201, 200]
    assert Recording.objects.count() == Job.objects.count() == 1


def test_other_bytes_or_another_speaker_cannot_take_its_id(app, campaign, settings):
    recording = app.send(b"audio", take=TAKE)
    assert app.put(b"other", take=TAKE).status_code == 409
    assert App(campaign).put(b"audio", take=TAKE).status_code == 409
    stored = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert stored == [settings.MEDIA_ROOT / recording.original_name]


def test_bad_uploads_name_their_cause(app, campaign):
    assert "empty" in app.put(b"").json()["detail"]
    foreign = make_campaign("other").pool.first().stimulus_id
    assert app.put(b"audio", foreign).json()["code"] == "unknown_stimulus"
    assert app.put(b"audio", 10**30).status_code == 400
    assert app.put(b"audio", consent_version=2).json()["code"] == "no_consent"
    campaign.rule_values["max_bytes"] = 10**6
    campaign.save()
    for size in (10**6 + 1, 3 * 10**6):
        assert app.put(bytes(size)).json()["detail"] == "A take can be at most 1 MB."
    assert not Recording.objects.exists()


def test_a_full_disk_is_not_acknowledged(app):
    with mock.patch("os.fsync", side_effect=OSError(28, "No space left on device")):
        response = app.put(b"audio", take=TAKE)
    assert (response.status_code, response["Retry-After"]) == (503, "10")
    assert not Recording.objects.exists()
    assert app.put(b"audio", take=TAKE).status_code == 201


def test_a_take_that_waited_outlives_its_picture_and_consent_text(app, campaign, vad):
    stimulus = app.offered()[0]
    campaign.pool.update(retired=True)
    campaign.consent_versions.create(version=2, text="New words.")
    recording = app.send(speech(1), stimulus)
    run_jobs()
    assert (app.take(recording)["status"], recording.consent.version) == ("accepted", 1)


@pytest.mark.parametrize("state", ["paused", "closed"])
def test_after_a_pause_or_closing_it_is_held_as_late(app, campaign, state, vad):
    stimulus = app.offered()[0]
    campaign.state = state
    campaign.save()
    recording = app.send(speech(1), stimulus)
    run_jobs()
    assert (app.take(recording)["status"], app.take(recording)["flags"]) == ("held", ["late"])


def test_an_id_in_upper_case_is_the_same_take(app):
    app.send(b"audio", take=TAKE)
    assert app.put(b"audio", take=str(TAKE).upper()).status_code == 200
    assert app.put(b"audio", take="1").json()["code"] == "no_such_endpoint"


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ('{"sampleRate": 48000}', {"sampleRate": 48000}),
        ("not JSON", {}),
        ("[" * 1999, {}),
        ('{"a": "\\u0000"}', {}),
        ('{"a": "%s"}' % ("x" * 3000), {}),
    ],
)
def test_device_notes_are_kept_but_never_cost_a_take(app, sent, stored):
    assert app.send(b"audio", device=sent).device == stored


def test_a_speaker_lists_and_hears_their_takes(app, vad):
    older, newer = app.send(speech(1)), app.send(speech(2))
    run_jobs()
    assert [take["id"] for take in app.get("recordings")] == [str(newer.uuid), str(older.uuid)]
    audio = f"{app.url}/recordings/{older.uuid}/audio"
    assert app.client.get(f"{audio}?original=true").getvalue() == speech(1)
    assert app.client.get(audio, HTTP_ACCEPT="audio/*").getvalue().startswith(b"RIFF")


@pytest.mark.parametrize("checked", [True, False])
def test_deleting_erases_a_take_for_good(app, settings, vad, checked):
    recording = app.send(speech(1), take=TAKE)
    if checked:
        run_jobs()
    assert app.client.delete(f"{app.url}/recordings/{TAKE}").status_code == 204
    run_jobs()
    assert app.speaker.credited_ms == app.get("progress")["recordings"] == 0
    left = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert [(path.parent.name, path.read_bytes()) for path in left] == [("withdrawals", b"")]
    assert not FingerprintKey.objects.exists()
    assert recording.stimulus_id in app.offered()
    assert app.put(speech(1), take=TAKE).status_code == 410
