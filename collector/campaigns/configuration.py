"""Creates a campaign, and applies a coordinator's changes to it.

Each change is logged, and none rewrites what people were promised.
"""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.forms import model_to_dict

from accounts.models import User
from collector.campaigns import audit_log, capacity, india
from collector.campaigns.default_texts import INSTRUCTIONS
from collector.campaigns.jobs import FORGET_ERASED_TAKES
from collector.campaigns.models import Campaign, ConsentVersion, Terms
from collector.core.refusals import Refusal
from collector.jobs import queue
from qc.rules import Rules

State = Campaign.State
LONG_FIELDS = ("instructions", "questions", "quotas", "text", "spoken")
UNPAID_TEAM = Q(terms__volunteer_fee=0, terms__team_bonus=0)


@transaction.atomic
def create_campaign(
    slug: str,
    name: str,
    consent: dict[str, Any],
    languages: dict[str, str] | None = None,
    **fields: Any,
) -> Campaign:
    """Create a campaign with its first consent text and terms, and defaults for the rest.

    `languages` maps codes to names.
    """
    # Rules are copied in, so that a later Batao with other defaults changes no running campaign.
    defaults = {
        "questions": india.questions(),
        "instructions": "\n".join(INSTRUCTIONS),
        "rule_values": asdict(Rules()),
    }
    campaign = Campaign.objects.create(slug=slug, name=name, **(defaults | fields))
    for code, language in (languages or {"en": "English"}).items():
        campaign.languages.create(code=code, name=language)
    campaign.consent_versions.create(version=1, **consent)
    campaign.terms.create()
    return campaign


@transaction.atomic
def change(campaign: Campaign, user: User | None, **values: Any) -> None:
    """Change a campaign's own fields. The currency is fixed once people have joined."""
    lock_and_reload(campaign)
    promised = campaign.speakers.exists() or campaign.teams.exclude(UNPAID_TEAM).exists()
    if values.get("currency", campaign.currency) != campaign.currency and promised:
        message = "The currency cannot change once a speaker has joined, or a volunteer has "
        raise Refusal("invalid", message + "accepted a fee in it.")
    if what := _describe_changes(campaign, values):
        Campaign.objects.filter(pk=campaign.pk).update(**values)
        campaign.refresh_from_db()
        audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, f"Changed {what}")


@transaction.atomic
def change_terms(campaign: Campaign, user: User, **values: Any) -> None:
    """Change the terms for those who join from now on.

    A draft's terms are edited in place, until a volunteer accepts them.
    """
    lock_and_reload(campaign)
    current = campaign.current_terms()
    if not (what := _describe_changes(current, values)):
        return
    if campaign.state == State.DRAFT and not current.teams.exists():
        campaign.terms.filter(pk=current.pk).update(**values)
    else:
        campaign.terms.create(**model_to_dict(current, exclude=["id", "campaign"]) | values)
    audit_log.record(campaign, user, audit_log.Kind.RULES, f"Changed terms for newcomers: {what}")


@transaction.atomic
def change_consent(campaign: Campaign, user: User, **values: Any) -> None:
    """Change the consent text or its options, and drop the audio of the old text.

    Once a campaign has opened, any change is a new version, which everyone is asked for.
    """
    lock_and_reload(campaign)
    current = campaign.current_consent()
    if not (what := _describe_changes(current, values)):
        return
    fields: dict[str, Any] = model_to_dict(current, exclude=["id", "campaign"])
    fields |= values | {"spoken": "", "allows_erased_hashes": True}
    if campaign.state == State.DRAFT:
        campaign.consent_versions.filter(pk=current.pk).update(**fields)
    else:
        fields["version"] += 1
        campaign.consent_versions.create(**fields)
    audit_log.record(
        campaign, user, audit_log.Kind.CAMPAIGN, f"Consent {fields['version']}: changed {what}"
    )


def steps_before_opening(campaign: Campaign) -> list[str]:
    """Return what a coordinator must still do before the campaign can open."""
    checks = [
        (campaign.pool.filter(retired=False).exists(), "Add pictures or questions to the pool."),
        (campaign.current_consent().text, "Write and save the consent text."),
    ]
    return [advice for passed, advice in checks if not passed]


@transaction.atomic
def set_state(campaign: Campaign, user: User, state: str) -> None:
    """Open, pause or close a campaign.

    Volunteers who accepted a draft before it had any fee get the terms that it opens with.
    """
    lock_and_reload(campaign)
    if state not in (State.OPEN, State.PAUSED, State.CLOSED):
        raise Refusal("invalid", "A campaign can be opened, paused or closed.")
    if state != State.OPEN and campaign.state == State.DRAFT:
        raise Refusal("invalid", "This campaign has not been opened yet.")
    if state == State.OPEN and (advice := steps_before_opening(campaign)):
        raise Refusal("unready", " ".join(advice))
    if campaign.state == State.DRAFT:
        with capacity.within_budget(campaign):
            campaign.teams.filter(UNPAID_TEAM).update(terms=campaign.current_terms())
    change(campaign, user, state=state)
    if state == State.CLOSED:
        queue.enqueue_next(FORGET_ERASED_TAKES, campaign.pk)


def _describe_changes(row: Campaign | ConsentVersion | Terms, values: dict[str, Any]) -> str:
    """Describe for the log the values that differ from the row's. Empty if none do."""
    return ", ".join(
        name if name in LONG_FIELDS else f"{name} {getattr(row, name)} → {value}"
        for name, value in values.items()
        if getattr(row, name) != value
    )


def lock_and_reload(campaign: Campaign) -> None:
    """Take the campaign's lock, and read what changed during the wait for it."""
    campaign.lock()
    campaign.refresh_from_db()
