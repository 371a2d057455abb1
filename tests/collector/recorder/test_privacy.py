import pytest
from rest_framework.test import APIClient

from collector.recorder.sign_in.adoption import Answer, adopt
from collector.recordings.merges import merge
from tests.support.factories import App, make_staff


@pytest.fixture
def requests_about(app):
    recording = app.send(b"private")
    take = f"recordings/{recording.uuid}"
    calls = [
        ("get", "stimuli"),
        ("get", "progress"),
        ("post", "skips"),
        ("get", take),
        ("put", take),
        ("delete", take),
        ("get", f"{take}/audio"),
        ("get", "recordings"),
        ("post", "reports"),
        ("post", "consents"),
        ("put", "team"),
    ]
    return lambda client: {
        getattr(client, verb)(f"{app.url}/{path}").status_code for verb, path in calls
    }


def test_another_speaker_finds_nothing(campaign, requests_about):
    assert requests_about(App(campaign).client) == {404}


def test_nor_does_a_volunteer(campaign, requests_about):
    client = APIClient()
    client.force_login(make_staff(campaign, "volunteer"))
    assert requests_about(client) == {404}


@pytest.mark.parametrize("header", [{}, {"Authorization": "Bearer guessed"}])
def test_a_stranger_is_asked_to_sign_in(requests_about, header):
    assert requests_about(APIClient(headers=header)) == {401}


def test_a_take_is_not_reached_through_ones_own_speaker(app, campaign):
    recording, other = app.send(b"private"), App(campaign)
    assert other.client.get(f"{other.url}/recordings/{recording.uuid}").status_code == 404


def test_a_speakers_token_never_opens_an_accounts_session(campaign):
    browser = APIClient()
    browser.force_login(make_staff(campaign, "coordinator"))
    thief = APIClient(headers={"Authorization": f"Bearer {App(campaign, browser).token}"})
    assert thief.post("/api/v1/session").status_code == 204
    assert thief.get("/console/").status_code == 302


def test_a_merge_lets_neither_token_hear_the_other_speaker(app, campaign):
    other = App(campaign)
    takes = {app: app.send(b"one"), other: other.send(b"two")}
    account = make_staff(campaign, "volunteer")
    for each in takes:
        adopt(each.speaker.user, account, [Answer(each.speaker.uuid, "someone_else")])
    merge(other.speaker, app.speaker)
    for each, own in takes.items():
        assert [take["id"] for take in each.get("recordings")] == [str(own.uuid)]
