"""Creates a campaign, and applies a coordinator's changes to it.

Each change is logged, and none rewrites what people were promised.
"""

from dataclasses import asdict
from typing import Any

from django.db import models, transaction
from django.db.models import Q
from django.forms import model_to_dict

from accounts.models import User
from collector.campaigns import audit_log, capacity, india
from collector.campaigns.default_texts import INSTRUCTIONS
from collector.campaigns.jobs import FORGET_ERASED_TAKES
from collector.campaigns.models import Campaign, ConsentText, ConsentVersion, Language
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

    `languages` maps codes to names. A consent text that comes with them is for them all. One that
    is written later is for the first.
    """
    # Rules are copied in, so that a later Batao with other defaults changes no running campaign.
    defaults = {
        "questions": india.questions(),
        "instructions": "\n".join(INSTRUCTIONS),
        "rule_values": asdict(Rules()),
    }
    campaign = Campaign.objects.create(slug=slug, name=name, **(defaults | fields))
    for place, (code, language) in enumerate((languages or {"en": "English"}).items()):
        shares = place == 0 or bool(consent.get("text"))
        campaign.languages.create(code=code, name=language, shares_consent=shares)
    campaign.consent_versions.create(version=1, **consent)
    campaign.terms.create()
    return campaign


@transaction.atomic
def change(campaign: Campaign, user: User | None, **values: Any) -> None:
    """Change a campaign's own fields. The currency is fixed once people have joined.

    New instructions drop the audio of the old ones.
    """
    lock_and_reload(campaign)
    promised = campaign.speakers.exists() or campaign.teams.exclude(UNPAID_TEAM).exists()
    if values.get("currency", campaign.currency) != campaign.currency and promised:
        message = "The currency cannot change once a speaker has joined, or a volunteer has "
        raise Refusal("invalid", message + "accepted a fee in it.")
    if values.get("instructions", campaign.instructions) != campaign.instructions:
        values.setdefault("spoken", "")
        campaign.languages.filter(instructions="").update(spoken="")
    if what := describe_changes(campaign, values):
        Campaign.objects.filter(pk=campaign.pk).update(**values)
        campaign.refresh_from_db()
        audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, f"Changed {what}")


@transaction.atomic
def change_terms(campaign: Campaign, user: User | None, **values: Any) -> None:
    """Change the terms for those who join from now on.

    A draft's terms are edited in place, until a volunteer accepts them.
    """
    lock_and_reload(campaign)
    current = campaign.current_terms()
    if not (what := describe_changes(current, values)):
        return
    if campaign.state == State.DRAFT and not current.teams.exists():
        campaign.terms.filter(pk=current.pk).update(**values)
    else:
        campaign.terms.create(**model_to_dict(current, exclude=["id", "campaign"]) | values)
    audit_log.record(campaign, user, audit_log.Kind.RULES, f"Changed terms for newcomers: {what}")


@transaction.atomic
def change_consent(
    campaign: Campaign, user: User | None, texts: dict[str, str] | None = None, **values: Any
) -> None:
    """Change the consent's text, its options, or the `texts` that languages have of their own.

    `texts` is by code, and an empty one gives that language the campaign's text. A text that
    changes loses its audio. Once a campaign has opened, any change is a new version, which those
    whom it concerns are asked for.
    """
    lock_and_reload(campaign)
    current = campaign.current_consent()
    names = dict(campaign.languages.values_list("code", "name"))
    if unknown := sorted((texts or {}).keys() - names.keys()):
        raise Refusal("invalid", f"This campaign has no language {unknown[0]}.")
    before = {code: ConsentText(language=code) for code in names}
    before |= {own.language: own for own in current.texts.all()}
    after = {code: own.text for code, own in before.items()} | (texts or {})
    reworded = [f"{names[code]} text" for code in names if after[code] != before[code].text]
    if not (what := ", ".join(filter(None, [describe_changes(current, values), *reworded]))):
        return
    fields: dict[str, Any] = model_to_dict(current, exclude=["id", "campaign"])
    fields |= values | {"allows_erased_hashes": True}
    if fields["text"] != current.text:
        fields["spoken"] = ""
    if campaign.state == State.DRAFT:
        campaign.consent_versions.filter(pk=current.pk).update(**fields)
        current.texts.all().delete()
    else:
        fields["version"] += 1
        campaign.consent_versions.create(**fields)
    version = campaign.current_consent()
    for code, old in before.items():
        is_same = (after[code] or version.text) == (old.text or current.text)
        spoken = old.spoken if is_same else ""
        if after[code] or spoken:
            version.texts.create(language=code, text=after[code], spoken=spoken)
    audit_log.record(
        campaign, user, audit_log.Kind.CAMPAIGN, f"Consent {version.version}: changed {what}"
    )


def consent_texts(campaign: Campaign) -> dict[str, str]:
    """Return, by code, the consent texts that languages now have of their own."""
    return dict(campaign.current_consent().texts.exclude(text="").values_list("language", "text"))


@transaction.atomic
def set_audio(
    campaign: Campaign, user: User | None, text: str, stored: str, language: Language | None = None
) -> None:
    """Give the "instructions" or the "consent" this audio, in one language or as the campaign's.

    `stored` is its name in storage, or empty to remove it.
    """
    lock_and_reload(campaign)
    holder = audio_holder(campaign, text, language)
    if holder.spoken != stored:
        holder.spoken = stored
        holder.save(update_fields=["spoken"] if holder.pk else None)
        what = f"{language.name} {text}" if language else text
        summary = f"{'Changed' if stored else 'Removed'} the audio of the {what}"
        audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, summary)


def audio_holder(
    campaign: Campaign, text: str, language: Language | None = None
) -> Campaign | Language | ConsentVersion | ConsentText:
    """Return the row whose `spoken` is the audio of the "instructions" or the "consent"."""
    if text == "instructions":
        return campaign.languages.get(pk=language.pk) if language else campaign
    version = campaign.current_consent()
    if not language:
        return version
    own = version.texts.filter(language=language.code).first()
    return own or ConsentText(version=version, language=language.code)


def steps_before_opening(campaign: Campaign) -> list[str]:
    """Return what a coordinator must still do before the campaign can open."""
    checks = [
        (campaign.pool.filter(retired=False).exists(), "Add pictures or questions to the pool."),
        (campaign.current_consent().text, "Write and save the consent text."),
    ]
    return [advice for passed, advice in checks if not passed]


@transaction.atomic
def set_state(campaign: Campaign, user: User | None, state: str) -> None:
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


def describe_changes(row: models.Model, values: dict[str, Any]) -> str:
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
