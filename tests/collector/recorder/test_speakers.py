import datetime
from unittest import mock

import pytest
from rest_framework.test import APIClient

from accounts.models import Token, User
from collector.campaigns.models import Speaker
from tests.support.factories import PROFILE, App

URL = "/api/v1/campaigns/trial/speakers"


def join(**changes):
    return APIClient().post(URL, PROFILE | changes, format="json")


def test_joining_makes_a_guest_with_a_recorded_consent(campaign):
    joined = join().json()
    speaker = Speaker.objects.get(uuid=joined["id"])
    assert speaker.user.is_guest
    assert speaker.consents.get().version == campaign.current_consent()
    assert joined["token"] not in Token.objects.get().digest


def test_a_retry_with_the_same_key_gives_the_same_speaker(campaign):
    first, second = join(key="k" * 20), join(key="k" * 20)
    assert (first.status_code, second.status_code) == (201, 200)
    assert first.json()["id"] == second.json()["id"]
    assert User.objects.count() == 1


def test_a_key_alone_does_not_reach_someone_elses_speaker(campaign):
    assert join(key="k" * 20).json()["id"] != join(key="k" * 20, name="Other").json()["id"]


def test_one_user_can_hold_several_speakers(campaign, app):
    second = App(campaign, app.client, name="Second")
    assert second.speaker.user == app.speaker.user
    App(campaign, name="A stranger")
    assert [one["name"] for one in app.client.get(URL).json()] == ["Test Speaker", "Second"]


@pytest.mark.parametrize(
    ("changes", "status", "says"),
    [
        ({"consent_version": 7}, 409, "consent text has changed"),
        ({"eligible": False}, 403, "needs other speakers"),
        ({"invite": "WRONG"}, 400, "team code"),
        ({"gender": "f"}, 400, "gender"),
        ({"name": " "}, 400, "name"),
        ({"name": "a\0b"}, 400, "name"),
        ({"birth_month": 13}, 400, "birth_month"),
        ({"birth_year": 2999}, 400, "year and month of birth"),
        ({"answers": {}}, 400, "Year of study"),
        ({"answers": PROFILE["answers"] | {"home_state": "mars"}}, 400, "Home state"),
        ({"answers": PROFILE["answers"] | {"caste": "x"}}, 400, "does not ask"),
        ({"name": "x" * 200_000}, 413, "at most"),
    ],
)
def test_a_refusal_names_its_cause_and_stores_nothing(campaign, changes, status, says):
    response = join(**changes)
    assert response.status_code == status
    assert says in response.json()["detail"]
    assert not User.objects.exists()


@pytest.mark.parametrize("body", ["[" * 50_000, "[]", "{", "null", '{"gender": "\\ud800"}'])
def test_a_body_that_is_no_profile_is_refused(campaign, body):
    assert APIClient().post(URL, body, content_type="application/json").status_code == 400


@pytest.mark.parametrize(("month", "status"), [(5, 201), (6, 403), (7, 403)])
def test_a_birthday_counts_once_its_month_is_over(campaign, month, status):
    with mock.patch("django.utils.timezone.localdate", return_value=datetime.date(2030, 6, 15)):
        assert join(birth_year=2012, birth_month=month).status_code == status
    assert User.objects.count() == Speaker.objects.count() == (status == 201)


@pytest.mark.parametrize(("state", "status"), [("draft", 404), ("paused", 403), ("closed", 403)])
def test_only_an_open_campaign_takes_speakers(campaign, state, status):
    campaign.state = state
    campaign.save()
    assert join().status_code == status
