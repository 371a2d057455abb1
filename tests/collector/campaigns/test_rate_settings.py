from decimal import Decimal

import pytest

from collector.campaigns.rate_settings import current_rates, set_rates
from collector.core.refusals import Refusal


def test_rates_change_once_and_staff_rates_make_no_new_terms(campaign):
    terms = campaign.terms.count()
    set_rates(campaign, None, transcribed_minute_pay=12.1, decision_pay="0.5", currency="inr")
    assert campaign.terms.count() == terms
    set_rates(campaign, None, reading_s=60)
    now, logged = current_rates(campaign), campaign.audit.count()
    assert (now["transcribed_minute_pay"], now["reading_s"]) == (Decimal("12.10"), 60)

    set_rates(campaign, None, **now)
    set_rates(campaign, None, transcribed_minute_pay=12.1)

    assert (campaign.terms.count(), campaign.audit.count()) == (terms + 1, logged)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"decision_pay": -1}, "decision_pay: .* greater than or equal to 0"),
        ({"decision_pay": 0.125}, "decision_pay: .* 2 decimal places"),
        ({"decision_pay": ""}, "decision_pay: Give a value"),
        ({"reading_s": True}, "reading_s: Enter a whole number"),
        ({"waits_for_team": "no"}, "waits_for_team: Use true or false"),
        ({"user": 1}, "“user” is not a setting"),
        ({"extra_minute_pay": 5, "extra_pay_cap": 0}, "needs a limit"),
    ],
)
def test_a_bad_rate_is_named_and_changes_nothing(campaign, bad, cause):
    before = current_rates(campaign)
    with pytest.raises(Refusal, match=cause):
        set_rates(campaign, None, budget=900, **bad)
    assert current_rates(campaign) == before
