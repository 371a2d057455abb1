from datetime import timedelta

import pytest
from django.utils import timezone

from collector.campaigns import invitations
from collector.campaigns.models import Role
from tests.support.factories import PASSWORD, App, make_campaign
from tests.support.signed_in import API, PEOPLE, invite, signed_in


def test_a_newcomer_makes_an_account_accepts_and_has_a_team(campaign, coordinator, client):
    other = make_campaign("other")
    page = coordinator.post(PEOPLE, {"name": "Sample <b>1", "role": "volunteer"}, follow=True)
    assert "Sample &lt;b&gt;1" in page.text
    [(_, link)] = page.context["invitations"]
    path = link.removeprefix("http://testserver")
    assert f"/accounts/signup/?next={path}" in client.post(link).text

    account = {"email": "new@example.org", "password1": PASSWORD}
    assert "Accept" in client.post(f"/accounts/signup/?next={path}", account, follow=True).text
    assert not campaign.teams.exists()
    page = client.post(link, follow=True)

    team = campaign.teams.get()
    assert (team.volunteer.name, team.terms) == ("Sample <b>1", campaign.current_terms())
    assert f"http://testserver/c/trial/?invite={team.code}" in page.text
    assert not other.roles.exists()
    assert [entry.summary.split()[0] for entry in campaign.audit.order_by("pk")][-2:] == [
        "Made",
        "Accepted",
    ]


def test_a_guest_keeps_their_speaker(campaign, coordinator, client):
    speaker = App(campaign).speaker
    client.force_login(speaker.user)
    path = invite(coordinator)["link"].removeprefix("http://testserver")
    assert "Make an account" in client.post(path).text
    account = {"email": "new@example.org", "password1": PASSWORD}
    asking = client.post(f"/accounts/signup/?next={path}", account).url
    assert client.post(asking, {str(speaker.uuid): "me"}).url == path
    client.post(path)
    speaker.refresh_from_db()
    assert speaker.user == campaign.teams.get().volunteer


@pytest.mark.parametrize("role", Role.Kind.values)
def test_a_link_works_once(campaign, coordinator, role):
    link, first = invite(coordinator, role)["link"], signed_in()
    assert [first.post(link).status_code for _ in range(2)] == [302, 302]
    assert signed_in().post(link).status_code == 410
    assert campaign.roles.exclude(user=coordinator.user).get().kind == role
    assert campaign.teams.count() == (role == "volunteer")


def test_an_app_accepts_through_the_api(campaign, coordinator, app):
    path = f"/api/v1/invitations/{invite(coordinator)['link'].split('/')[-2]}/accept"
    assert app.client.post(path).status_code == 403
    assert signed_in().post(path).json()["team"] == campaign.teams.get().pk


def test_someone_with_the_role_does_not_use_up_the_link(coordinator):
    link = invite(coordinator, "coordinator")["link"]
    assert coordinator.post(link).status_code == 409
    assert signed_in().post(link).status_code == 302


def test_a_link_expires(coordinator, monkeypatch):
    link, late = invite(coordinator)["link"], signed_in()
    later = timezone.now() + invitations.LIFETIME + timedelta(seconds=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "has expired" in late.post(link).text
    assert not late.user.roles.exists()


def test_a_revoked_link_stays_dead_after_renewing(coordinator):
    made, person = invite(coordinator), signed_in()
    coordinator.post(f"{PEOPLE}invitations/{made['id']}/revoke")
    assert coordinator.get(f"{API}/invitations").json()["results"][0]["link"] is None
    page = coordinator.post(f"{PEOPLE}invitations/{made['id']}/renew", follow=True)
    assert person.post(made["link"]).status_code == 410
    assert person.post(page.context["invitations"][0][1]).status_code == 302
    assert coordinator.delete(f"{API}/invitations/{made['id']}/link").json()["code"] == "accepted"


@pytest.mark.parametrize("key", ["1-" + "0" * 32, "9" * 40, "%00", "१-abc"])
def test_a_wrong_key_is_explained(coordinator, key):
    invite(coordinator)
    assert "incomplete" in signed_in().post(f"/invitation/{key}/").text


def test_inviting_twice_gives_one_link_on_the_public_address(coordinator, settings):
    settings.PUBLIC_URL = "https://speech.example.org"
    first = invite(coordinator, phone="+91 90000 00001")
    assert invite(coordinator, phone="09000000001") == first
    assert first["link"].startswith("https://speech.example.org/invitation/")


def test_bad_details_are_named_and_what_was_typed_stays(coordinator):
    page = coordinator.post(PEOPLE, {"name": "Sample", "role": "reviewer", "phone": "none"})
    assert "“none” is not a phone number" in page.text
    assert 'value="Sample"' in page.text
