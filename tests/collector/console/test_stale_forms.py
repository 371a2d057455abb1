"""Two tabs on one settings page."""

import html

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collector.campaigns import configuration
from tests.support.clips import speech
from tests.support.page_forms import button_on, buttons_in

SETTINGS = "/console/trial/settings/"
OUT_OF_DATE = "this page was out of date"


@pytest.fixture
def tab(client, campaign, coordinator):
    campaign.consent_versions.update(contact="lab@example.org")
    return lambda page, label="Save": button_on(client.get(SETTINGS + page), label)


def state_of(campaign):
    campaign.refresh_from_db()
    return campaign.state, campaign.invite_only


def test_a_tab_from_before_a_pause_does_not_reopen(client, campaign, tab):
    old = tab("open/")
    tab("open/", "Pause").press(client)
    refused = old.press(client, invite_only="on")
    assert "State: now “paused”, was “open”." in refused.text
    assert state_of(campaign) == ("paused", False)
    button_on(refused, "Open the campaign").press(client)
    assert state_of(campaign) == ("open", True)


def test_a_tab_from_before_closing_does_not_pause(client, campaign, tab):
    old = tab("open/", "Pause")
    tab("open/").press(client, invite_only="on")
    tab("open/", "Close").press(client)
    refused = old.press(client)
    assert OUT_OF_DATE in refused.text
    assert state_of(campaign) == ("closed", True)
    assert "invite_only" in button_on(refused, "Open the campaign").fields


CHANGES = {
    "": ({"minimum_age": "21"}, {"name": "Mine"}, "Minimum age: now 21, was 18."),
    "consent/": (
        {"text": "I agree.\r\nTruly."},
        {"contact": "me@example.org"},
        "Consent text: added “Truly.”.",
    ),
    "rules/": ({"min_snr_db": "7"}, {"min_voiced_s": "2"}, "by less than: now 7, was 10."),
    "checks/": (
        {"checks": ["transcript"]},
        {"recogniser": "openai/whisper-base"},
        "these checks: removed “",
    ),
    "rates/": ({"waits_for_team": "on"}, {"team_size": "9"}, "qualified: now on, was off."),
    "targets/": ({"listen_percent": "5"}, {"target_hours": "9"}, "are paid: now 5, was 0."),
}


@pytest.mark.parametrize("page", CHANGES)
def test_a_stale_save_is_refused_and_sending_it_again_keeps_both_changes(
    client, campaign, tab, page
):
    theirs, mine, news = CHANGES[page]
    old = tab(page)
    tab(page).press(client, **theirs)
    refused = old.press(client, **mine)
    assert news in html.unescape(refused.text)
    assert campaign.audit.count() == 1

    assert button_on(refused, "Save").press(client).status_code == 302
    saved = tab(page).fields
    for name, value in (theirs | mine).items():
        assert saved[name] == (value if isinstance(value, list) else [value])


def test_where_both_changed_one_field_the_typed_value_stays(client, campaign, tab):
    old = tab("rates/")
    tab("rates/").press(client, qualifying_pay="100")
    again = button_on(old.press(client, qualifying_pay="150"), "Save")
    tab("rates/").press(client, budget="9000")
    refused = again.press(client)
    assert "Budget: now “9000.00”" in refused.text
    assert campaign.current_terms().qualifying_pay == 100
    button_on(refused, "Save").press(client)
    campaign.refresh_from_db()
    assert (campaign.current_terms().qualifying_pay, campaign.budget) == (150, 9000)


def test_the_guidelines_are_guarded_too(client, coordinator):
    url = "/console/trial/transcripts/guidelines/"
    old, other = (button_on(client.get(url), "Save") for _ in range(2))
    other.press(client, tags="cough")
    refused = old.press(client, text="Mine.")
    assert OUT_OF_DATE in refused.text
    button_on(refused, "Save").press(client)
    saved = button_on(client.get(url), "Save").fields
    assert (saved["text"], saved["tags"]) == (["Mine."], ["cough"])


def test_another_pages_change_makes_no_form_stale(client, tab):
    old = tab("")
    tab("targets/").press(client, target_hours="9")
    assert old.press(client, name="Mine").status_code == 302


def test_a_new_question_is_not_dropped_unannounced(client, campaign, tab):
    old, preset = tab("profile/"), tab("profile/", "Use the India preset")
    tab("profile/").press(client, **{"form-3-label": "District"})
    assert "Questions: added “District”." in preset.press(client).text
    refused = old.press(client, **{"form-0-label": "Study year"})
    assert "Questions: added “District”." in refused.text
    assert "Saving again replaces those questions" in refused.text
    campaign.refresh_from_db()
    assert campaign.questions[-1]["label"] == "District"

    button_on(refused, "Save").press(client)
    campaign.refresh_from_db()
    assert (campaign.questions[0]["label"], len(campaign.questions)) == ("Study year", 3)


def test_audio_of_the_old_consent_is_not_put_on_the_new(client, campaign, coordinator):
    _, old = buttons_in(client.get(f"{SETTINGS}spoken/").text, f"{SETTINGS}spoken/")
    configuration.change_consent(campaign, coordinator, text="Other words.")
    refused = old.press(client, follow=True, audio=SimpleUploadedFile("a.webm", speech(1)))
    assert "The text: now “Other words.”, was “I agree.”." in refused.text
    assert campaign.current_consent().spoken == ""


def test_a_new_consent_says_that_it_has_dropped_the_audio(client, campaign, tab):
    campaign.consent_versions.update(spoken="spoken/old.mp3")
    saved = tab("consent/").press(client, follow=True, text="Other words.")
    assert "The audio of the old consent is removed" in saved.text
    assert campaign.current_consent().spoken == ""


@pytest.mark.parametrize("seen", ["", "[", "7", '{"minimum_age": {}}', '{"name": [1]}'])
def test_a_garbled_field_breaks_nothing(client, tab, seen):
    assert tab("").press(client, seen=seen).status_code in (200, 302)
