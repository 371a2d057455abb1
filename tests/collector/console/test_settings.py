import pytest

from collector.campaigns.models import Campaign
from tests.collector.console.posts import submit
from tests.support.factories import App, make_staff

pytestmark = pytest.mark.usefixtures("coordinator")
SETTINGS = "/console/trial/settings/"


def test_a_new_campaign_is_a_draft_until_it_has_a_pool_and_a_consent(client):
    submit(client, "/console/new/", name="New", slug="Fresh")
    assert client.get("/c/fresh/").status_code == 404
    refused = client.post("/console/fresh/settings/open/", {"state": "open"}, follow=True).text
    assert "Add pictures" in refused
    assert "Replace [Name" in submit(client, "/console/fresh/settings/consent/", contact="a").text

    client.post("/console/fresh/settings/pool/", {"starter": ""})
    submit(client, "/console/fresh/settings/consent/", text="Words.", contact="lab@example.org")
    client.post("/console/fresh/settings/open/", {"state": "open", "invite_only": "on"})
    fresh = Campaign.objects.get(slug="fresh")
    assert (fresh.state, fresh.invite_only, fresh.current_consent().version) == ("open", True, 1)


def test_a_taken_name_or_a_mere_reviewer_makes_no_campaign(client, campaign):
    assert "taken" in submit(client, "/console/new/", name="Again", slug="TRIAL").text
    client.force_login(make_staff(campaign, "reviewer"))
    assert client.get("/console/new/").status_code == 404


def test_saving_a_page_unchanged_changes_and_logs_nothing(client, campaign):
    campaign.consent_versions.update(contact="lab@example.org", text="Two\nlines")
    for page in ("", "profile/", "rules/", "rates/", "targets/"):
        assert "Saved." in submit(client, SETTINGS + page).text, page
    submit(client, f"{SETTINGS}consent/", text="Two\r\nlines")
    assert (campaign.audit.count(), campaign.terms.count(), campaign.consent_versions.count()) == (
        0,
        1,
        1,
    )


def test_new_rates_and_consent_leave_earlier_promises_alone(client, campaign, app):
    submit(client, f"{SETTINGS}rates/", qualifying_pay="150.50")
    assert (app.speaker.terms.qualifying_pay, App(campaign).speaker.terms.qualifying_pay) == (
        0,
        150.5,
    )
    assert (
        "cannot change"
        in submit(client, f"{SETTINGS}rates/", currency="usd", qualifying_pay=1).text
    )
    assert campaign.terms.count() == 2
    submit(client, f"{SETTINGS}consent/", text="New.", contact="lab@example.org")
    assert [version.text for version in campaign.consent_versions.order_by("pk")] == [
        "I agree.",
        "New.",
    ]
    assert "pay on qualifying: 0 → 150.50" in client.get("/console/trial/log/?kind=rules").text


def test_the_share_of_speakers_to_hear_is_set_and_logged(client, campaign):
    for percent in (101, 25):
        submit(client, f"{SETTINGS}targets/", listen_percent=percent)
    assert (
        campaign.audit.get().summary == "Changed percentage of speakers to hear before pay: 0 → 25"
    )
