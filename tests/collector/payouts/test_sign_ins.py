"""Signing out leaves no pay link open."""

import pytest
from django.test import Client
from rest_framework.test import APIClient

from collector.payouts import payees
from tests.support.factories import make_staff, make_team, measured
from tests.support.pay import make_speaker


def statuses(link):
    """What a stranger with the link gets, from its page and from its API."""
    key = {"Authorization": f"Bearer {link.split('/')[-2]}"}
    return {
        Client().get(link).status_code,
        Client().get("/api/v1/pay-link", headers=key).status_code,
    }


@pytest.mark.parametrize("held", ["token", "cookie"])
def test_a_link_ends_with_the_sign_in_that_fetched_it(app, held):
    phone = app.client
    if held == "cookie":
        phone = APIClient()
        phone.force_login(app.speaker.user)
    answer, sent = phone.get(f"{app.url}/pay"), payees.pay_path(app.speaker)
    link = answer.json()["link"]
    assert statuses(link) == {200}
    assert "no-store" in answer["Cache-Control"]
    key = {"Authorization": f"Bearer {link.split('/')[-2]}"}
    assert Client().get("/api/v1/pay-link", headers=key).json()["link"] == link
    phone.delete("/api/v1/session")
    assert (statuses(link), statuses(sent)) == ({404}, {200})


@pytest.mark.parametrize("everywhere", [False, True])
def test_a_volunteers_links_end_when_they_sign_out(campaign, client, everywhere):
    team = make_team(campaign, volunteer=make_staff(campaign, "volunteer"))
    client.force_login(team.volunteer)
    api = f"/api/v1/campaigns/trial/teams/{team.pk}"
    links = [
        client.get(f"/console/trial/team/{team.pk}/").context["pay_path"],
        client.get(f"{api}/progress").json()["pay_link"],
        client.get(f"{api}/pay").json()["link"],
    ]
    assert list(map(statuses, links)) == [{200}] * 3
    team.volunteer.sign_out_everywhere() if everywhere else client.post("/accounts/logout/")
    assert list(map(statuses, links)) == [{404}] * 3


@pytest.mark.parametrize("signed_in", [True, False])
def test_a_sent_link_closes_only_in_the_browser_that_signed_out(campaign, app, client, signed_in):
    link = payees.pay_path(app.speaker)
    if signed_in:
        client.force_login(app.speaker.user)
    client.get(link)
    assert "no-store" in client.get(link)["Cache-Control"]
    client.delete("/api/v1/session")
    assert client.get(payees.pay_path(make_speaker(campaign))).status_code == 200
    assert (client.get(link).status_code, client.post(link).status_code) == (404, 404)
    assert statuses(link) == {200}
    client.force_login(app.speaker.user)
    assert client.get(link).status_code == 200


def test_whoever_withdraws_gets_a_reference_that_the_coordinator_can_check(app, console):
    speaker = app.speaker
    measured(speaker, 300)
    assert app.get("pay")["claim_reference"] is None
    link = app.post("withdrawal").json()["pay_link"]
    phone = Client(headers={"Authorization": f"Bearer {link.split('/')[-2]}"})
    reference = phone.get("/api/v1/pay-link").json()["claim_reference"]
    assert reference.startswith(f"{speaker.pseudonym}-")
    assert reference in console.get(f"/console/trial/pay/speakers/{speaker.pk}/").text
    assert phone.delete("/api/v1/pay-link/claim").json()["owed"] == "0.00"
