from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from collector.campaigns import configuration
from collector.campaigns.models import Campaign
from collector.releases.access import decide_request, request_access
from tests.collector.console.posts import submit
from tests.support.factories import make_staff, make_team, measured
from tests.support.pay import make_speaker, set_rates
from tests.support.releases import finished_archive, licensed, make_take
from tests.support.transcripts import GOOD, assign, change

pytestmark = pytest.mark.usefixtures("coordinator")
HOME = "/console/trial/"


def next_page(client, home=HOME):
    step = client.get(home).context["next"]
    return step and step.page


def test_a_new_campaign_begins_at_basics_and_home_leads_to_the_link(client):
    made = submit(client, "/console/new/", name="New", slug="fresh")
    assert made.redirect_chain[-1][0] == "/console/fresh/settings/"
    home, fresh = "/console/fresh/", Campaign.objects.get(slug="fresh")
    assert next_page(client, home) == "step-pool"
    client.post(f"{home}settings/pool/", {"starter": ""})
    assert next_page(client, home) == "step-consent"
    configuration.change_consent(fresh, None, text="Words.", contact="lab@example.org")
    assert next_page(client, home) == "step-open"
    assert "data-copy" not in client.get(home).text

    configuration.set_state(fresh, None, "open")
    page = client.get(home).text
    assert "Find your first speakers" in page
    assert 'data-copy="http://testserver/c/fresh/"' in page

    configuration.change(fresh, None, invite_only=True)
    page = client.get(home).text
    assert ("Invite a volunteer" in page, "data-copy" in page) == (True, False)
    make_team(fresh)
    assert "Ask your volunteers" in client.get(home).text


def test_home_leads_on_from_the_first_speaker_to_a_release(client, campaign, coordinator):
    speaker = make_speaker(campaign, 20)
    assert next_page(client) is None
    take = measured(speaker, 3600)
    assert next_page(client) == "transcripts-hand-out"
    assign(take, coordinator)
    assert next_page(client) is None
    configuration.change(campaign, None, target_hours=1)
    assert next_page(client) == "pay-closing"
    configuration.set_state(campaign, None, "closed")
    assert next_page(client) == "releases"


def test_minutes_are_minutes_and_each_day_has_its_own(client, campaign):
    speaker, today = make_speaker(campaign, 90), timezone.localtime()
    midnight = today.replace(hour=0, minute=0, second=0, microsecond=0)
    for seconds, at in ((30, midnight), (60, midnight - timedelta(seconds=1))):
        campaign.recordings.filter(pk=measured(speaker, seconds).pk).update(received_at=at)
    old = measured(speaker, 600)
    campaign.recordings.filter(pk=old.pk).update(received_at=today - timedelta(days=14))
    measured(speaker, 45, holds="late")
    page = client.get(HOME)
    days = [(day.takes, figure, height) for day, figure, height in page.context["progress"].bars]
    assert days == [(0, "0", 0)] * 12 + [(1, "1.0", 50), (2, "2.0", 100)]
    assert ("13.0 min" in page.text, "3.0 min" in page.text) == (True, True)
    assert "0.0 h" not in page.text


def test_several_languages_are_counted_apart(client, campaign):
    make_speaker(campaign, 300)
    assert "<th>Language" not in client.get(HOME).text
    for code, name in (("hi", "Hindi"), ("bn", "Bengali")):
        campaign.languages.create(code=code, name=name)
    campaign.speakers.filter(pk=make_speaker(campaign, 60).pk).update(language="hi")
    words = " ".join(strip_tags(client.get(HOME).text).split())
    assert "English5.0 min 11 Hindi1.0 min 10 Bengali0.0 min 00" in words


def test_a_pause_is_the_first_thing_said_and_offers_no_link(client, campaign):
    configuration.set_state(campaign, None, "paused")
    page = client.get(HOME).text
    assert page.index("This campaign is paused") < page.index("Credited speech")
    assert "data-copy" not in page


def test_transcripts_requests_and_a_full_budget_wait_on_home(client, campaign, coordinator):
    set_rates(campaign)
    speaker, writer = make_speaker(licensed(campaign)), make_staff(campaign, "reviewer")
    speaker.consents.create(version=campaign.current_consent())
    make_take(speaker)
    request = request_access(finished_archive(campaign).release, "x", "A", "a@example.org", "Study")
    change(assign(measured(speaker, 5), writer), writer, "submit", GOOD)
    assign(measured(speaker, 5), None)
    configuration.change(campaign, None, budget=600)
    page = client.get(HOME).text
    for waits in ("1 request for release 1", "1 transcript waits", "nobody’s hands", "is full"):
        assert waits in page

    decide_request(request, coordinator, False)
    assert "for release 1" not in client.get(HOME).text
