"""A coordinator's changes to a campaign. Each one is logged, and none rewrites a promise."""

from typing import Any

from django.db import transaction
from django.forms import model_to_dict

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign, ConsentVersion, Terms
from collector.refusals import Refusal

State = Campaign.State
LONG_FIELDS = ("instructions", "questions", "quotas", "text", "spoken")


def _changed(row: Campaign | ConsentVersion | Terms, values: dict[str, Any]) -> str:
    return ", ".join(
        name if name in LONG_FIELDS else f"{name} {getattr(row, name)} → {value}"
        for name, value in values.items()
        if getattr(row, name) != value
    )


def _locked(campaign: Campaign) -> None:
    campaign.lock()
    campaign.refresh_from_db()


@transaction.atomic
def change(campaign: Campaign, user: User, **values: Any) -> None:
    _locked(campaign)
    promised = campaign.speakers.exists() or (
        campaign.state != State.DRAFT and campaign.teams.exists()
    )
    if values.get("currency", campaign.currency) != campaign.currency and promised:
        raise Refusal("invalid", "The currency cannot change once people have joined.")
    if what := _changed(campaign, values):
        Campaign.objects.filter(pk=campaign.pk).update(**values)
        campaign.refresh_from_db()
        audit.record(campaign, user, audit.Kind.CAMPAIGN, f"Changed {what}")


@transaction.atomic
def change_terms(campaign: Campaign, user: User, **values: Any) -> None:
    """For those who join from now on. In a draft, nothing has been promised yet."""
    _locked(campaign)
    current = campaign.current_terms()
    if not (what := _changed(current, values)):
        return
    if campaign.state == State.DRAFT:
        campaign.terms.filter(pk=current.pk).update(**values)
    else:
        campaign.terms.create(**model_to_dict(current, exclude=["id", "campaign"]) | values)
    audit.record(campaign, user, audit.Kind.RULES, f"Changed terms for newcomers: {what}")


@transaction.atomic
def change_consent(campaign: Campaign, user: User, **values: Any) -> None:
    """Once a campaign has opened, any change is a new version, which everyone is asked for."""
    _locked(campaign)
    current = campaign.current_consent()
    if not (what := _changed(current, values)):
        return
    fields: dict[str, Any] = model_to_dict(current, exclude=["id", "campaign"])
    fields |= values | {"spoken": ""}
    if campaign.state == State.DRAFT:
        campaign.consent_versions.filter(pk=current.pk).update(**fields)
    else:
        fields["version"] += 1
        campaign.consent_versions.create(**fields)
    audit.record(
        campaign, user, audit.Kind.CAMPAIGN, f"Consent {fields['version']}: changed {what}"
    )


def unready(campaign: Campaign) -> list[str]:
    """What stands in the way of opening."""
    checks = [
        (campaign.pool.filter(retired=False).exists(), "Add pictures or questions to the pool."),
        (campaign.current_consent().text, "Write and save the consent text."),
    ]
    return [advice for passed, advice in checks if not passed]


@transaction.atomic
def set_state(campaign: Campaign, user: User, state: str) -> None:
    _locked(campaign)
    if state not in (State.OPEN, State.PAUSED, State.CLOSED):
        raise Refusal("invalid", "A campaign can be opened, paused or closed.")
    if state != State.OPEN and campaign.state == State.DRAFT:
        raise Refusal("invalid", "This campaign has not been opened yet.")
    if state == State.OPEN and (advice := unready(campaign)):
        raise Refusal("unready", " ".join(advice))
    change(campaign, user, state=state)
