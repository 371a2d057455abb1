"""An action on money shows its effect first."""

from decimal import Decimal

from django.utils.html import strip_tags

from tests.support.factories import make_team, measured
from tests.support.pay import confirmed, earnings, make_speaker, pay, set_rates


def act(speaker):
    return f"/console/trial/speakers/{speaker.pk}/act"


def test_a_merge_is_shown_first_and_keeps_the_better_terms(campaign, console):
    early = make_speaker(campaign, team=make_team(campaign))
    set_rates(campaign, required_s=600, qualifying_pay=Decimal(900))
    late = make_speaker(campaign, 10)
    form, logged = {"action": "merge", "into": late.pseudonym}, campaign.audit.count()
    page = strip_tags(console.post(act(early), form).text)
    assert ("₹500 → ₹0" in page, "₹0 → ₹500" in page) == (True, True)
    assert (earnings(late).earned, campaign.audit.count()) == (0, logged)

    confirmed(console, act(early), form)
    assert (earnings(late).earned, late.terms.required_s) == (500, 300)
    measured(late, 290)
    assert earnings(late).earned == 900
    confirmed(console, act(early), {"action": "unmerge"})
    assert (earnings(early).earned, earnings(late).earned, late.team) == (500, 0, None)


def test_an_effect_that_has_changed_is_shown_again(campaign, coordinator, console):
    speaker = make_speaker(campaign)
    form = {"action": "reject", "reason": "reading"}
    seen = console.post(act(speaker), form).context["effect"].digest
    pay(campaign, coordinator)
    again = console.post(act(speaker), form | {"effect": seen})
    assert "Nothing was done" in again.text
    assert again.context["effect"].total().sums == [(500, 0), (0, 0), (0, 500)]
    assert (earnings(speaker).earned, speaker.paused_at) == (500, None)


def test_settling_shows_its_total_first(campaign, console):
    short = [make_speaker(campaign, voiced_s) for voiced_s in (150, 60)]
    campaign.state = "closed"
    campaign.save()
    page = console.post("/console/trial/pay/closing/", {"action": "short", "least_s": 0})
    assert "In all₹0 → ₹350" in strip_tags(page.text)
    assert [earnings(speaker).owed for speaker in short] == [0, 0]
