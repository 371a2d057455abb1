"""Reads, validates and changes all that a campaign pays: its terms, staff rates and budget."""

from decimal import Decimal
from typing import Any

from django import forms
from django.db import transaction

from accounts.models import User
from collector.campaigns import configuration
from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal

# These are in force from the moment of a change. The rest are terms, which people join under.
CAMPAIGN_FIELDS = ("currency", "budget", "transcribed_minute_pay", "decision_pay")


def _money(label: str, hint: str = "", *, required: bool = True) -> forms.DecimalField:
    return forms.DecimalField(
        label=label,
        help_text=hint,
        required=required,
        min_value=Decimal(0),
        max_digits=11,
        decimal_places=2,
    )


class RateFields(forms.Form):
    """Each setting, with its label and its limits."""

    required_s = forms.IntegerField(
        label="Seconds of speech to qualify", min_value=1, max_value=36_000
    )
    reading_s = forms.IntegerField(
        label="Most seconds of sentences read aloud that count",
        help_text="At 0, only speech in a speaker’s own words earns.",
        required=False,
        min_value=0,
        max_value=36_000,
    )
    currency = forms.RegexField(
        r"^[A-Za-z]{3}\Z", strip=True, error_messages={"invalid": "Use a code such as INR."}
    )
    qualifying_pay = _money("Pay on qualifying", "Leave every sum at 0 for an unpaid campaign.")
    extra_minute_pay = _money("Pay for each extra minute")
    extra_pay_cap = _money("Most extra pay for one speaker")
    team_size = forms.IntegerField(label="Speakers in a full team", min_value=1, max_value=10_000)
    volunteer_fee = _money("Volunteer's fee for each qualified speaker")
    team_bonus = _money("Volunteer's bonus for a full team")
    transcribed_minute_pay = _money(
        "Transcriber's pay for each minute of audio",
        "Earned once a second person has verified the transcript.",
        required=False,
    )
    decision_pay = _money(
        "Reviewer's pay for each decision",
        "A take from the queue, a speaker heard before pay, or a transcript checked.",
        required=False,
    )
    budget = _money(
        "Budget",
        "For speakers, volunteers and staff together. Once it is spoken for, newcomers are turned "
        "away. 0 sets no limit.",
    )
    waits_for_team = forms.BooleanField(
        label="Pay speakers only once their whole team has qualified", required=False
    )


FIELDS = RateFields.base_fields


def current_rates(campaign: Campaign) -> dict[str, Any]:
    """Return every setting that `set_rates` takes, as it stands."""
    terms = campaign.current_terms()
    return {name: getattr(campaign if name in CAMPAIGN_FIELDS else terms, name) for name in FIELDS}


@transaction.atomic
def set_rates(campaign: Campaign, user: User | None, /, **values: Any) -> None:
    """Change the settings that are named, or none of them.

    Speakers and volunteers keep the terms that they joined under, and finished work its rate.
    """
    given = {name: _clean(name, value) for name, value in values.items()}
    configuration.lock_and_reload(campaign)
    wanted = current_rates(campaign) | given
    if wanted["extra_minute_pay"] and not wanted["extra_pay_cap"]:
        raise Refusal("invalid", "extra_pay_cap: Pay for extra minutes needs a limit above 0.")
    own = {name: given.pop(name) for name in CAMPAIGN_FIELDS if name in given}
    configuration.change(campaign, user, **own)
    configuration.change_terms(campaign, user, **given)


def _clean(name: str, value: Any) -> Any:
    if name not in FIELDS:
        raise Refusal("invalid", f"“{name}” is not a setting of pay. Use {', '.join(FIELDS)}.")
    field = FIELDS[name]
    if isinstance(field, forms.BooleanField) and not isinstance(value, bool):
        raise Refusal("invalid", f"{name}: Use true or false.")
    if value in field.empty_values:
        raise Refusal("invalid", f"{name}: Give a value.")
    try:
        cleaned = field.clean(value)
    except forms.ValidationError as error:
        raise Refusal("invalid", f"{name}: {error.messages[0]}") from None
    return cleaned.upper() if name == "currency" else cleaned
