import pytest
from rest_framework.test import APIClient

from accounts.codes import grouped
from tests.support.factories import PROFILE, App, make_campaign, make_team


@pytest.fixture
def team(campaign):
    return make_team(campaign, "North")


def add_code(app, code):
    return app.client.put(f"{app.url}/team", {"invite": code}, format="json")


def test_an_invite_puts_a_speaker_in_its_team(campaign, team):
    assert App(campaign, invite=team.code).speaker.team == team


def test_a_code_can_be_added_later_however_it_is_typed(app, campaign, team):
    assert add_code(app, f" {grouped(team.code).lower()}").json() == {"team": "North"}
    assert add_code(app, team.code).status_code == 200
    assert add_code(app, make_team(campaign, "South").code).status_code == 409
    assert app.speaker.team == team


def test_another_campaigns_code_is_wrong(app):
    assert add_code(app, make_team(make_campaign("other")).code).status_code == 400


def test_by_invite_only_needs_a_code(campaign, team):
    campaign.invite_only = True
    campaign.save()
    refused = APIClient().post("/api/v1/campaigns/trial/speakers", PROFILE, format="json")
    assert refused.json()["code"] == "invite_needed"
    assert App(campaign, invite=team.code).offered()


def test_a_new_consent_is_asked_for_and_each_take_keeps_its_own(app, campaign):
    stimulus = app.offered()[0]
    campaign.consent_versions.create(version=2, text="New words.")
    assert app.client.get(f"{app.url}/stimuli").json()["code"] == "consent_needed"
    assert app.post("consents", version=1).status_code == 409
    assert app.post("consents", version=2).status_code == 204
    assert app.send(b"waited", stimulus, consent_version=1).consent.version == 1
    assert app.send(b"new").consent.version == 2
