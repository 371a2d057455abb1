"""Creates a campaign, and applies a coordinator's changes to it.

Each change is logged, and none rewrites what people were promised.
"""

from dataclasses import asdict
from typing import Any

from django.db import models, transaction
from django.db.models import Q
from django.forms import model_to_dict

from accounts.models import User
from collector.campaigns import audit_log, capacity, india, mix
from collector.campaigns.audit_log import describe_change, describe_changes
from collector.campaigns.consent import unwritten
from collector.campaigns.default_texts import INSTRUCTIONS, LAB_PLACEHOLDER
from collector.campaigns.jobs import FORGET_ERASED_TAKES
from collector.campaigns.models import Campaign, ConsentText, ConsentVersion, Language, Role
from collector.core.refusals import Refusal
from collector.jobs import queue
from qc.rules import Rules

State = Campaign.State
LONGEST_TEXT = 20_000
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
def start_campaign(
    user: User | None, slug: str, name: str, languages: dict[str, str], **fields: Any
) -> Campaign:
    """Create a draft with no consent text yet, which this user coordinates."""
    # Without comparing voices, one person can be paid as many.
    consent = {"text": "", "allows_voice_comparison": True}
    campaign = create_campaign(slug, name, consent, languages, **fields)
    if user:
        campaign.roles.create(user=user, kind=Role.Kind.COORDINATOR)
    audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, "Created the campaign")
    return campaign


@transaction.atomic
def change(campaign: Campaign, user: User | None, **values: Any) -> None:
    """Change a campaign's own fields. The currency is fixed once people have joined."""
    lock_and_reload(campaign)
    if values.get("currency", campaign.currency) != campaign.currency and _has_promised(campaign):
        message = "The currency cannot change once a speaker has joined, a volunteer has accepted "
        raise Refusal("invalid", message + "a fee in it, or staff have worked for it.")
    check_texts(campaign, values)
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
    audit_log.record(campaign, user, audit_log.Kind.RULES, f"Changed, for newcomers, {what}")


@transaction.atomic
def change_consent(
    campaign: Campaign, user: User | None, texts: dict[str, str] | None = None, **values: Any
) -> bool:
    """Change the consent's text, its options, or the `texts` that languages have of their own.

    `texts` is by code, and an empty one gives that language the campaign's text. Once a campaign
    has opened, any change is a new version, and all whose consent now reads otherwise are asked
    again. Audio of what has changed is dropped: return whether there was any.
    """
    lock_and_reload(campaign)
    current, texts = campaign.current_consent(), texts or {}
    names = dict(campaign.languages.values_list("code", "name"))
    if unknown := sorted(texts.keys() - names.keys()):
        raise Refusal("invalid", f"This campaign has no language {unknown[0]}.")
    for given in [values, *({"text": text} for text in texts.values())]:
        check_texts(current, given)
        if LAB_PLACEHOLDER in given.get("text", ""):
            raise Refusal("invalid", f"Replace {LAB_PLACEHOLDER} with your own.")
    before = {code: ConsentText(language=code) for code in names}
    before |= {own.language: own for own in current.texts.all()}
    after = {code: own.text for code, own in before.items()} | texts
    reworded = [
        describe_change(f"{names[code]} text", before[code].text, after[code])
        for code in names
        if after[code] != before[code].text
    ]
    if not (what := "; ".join(filter(None, [describe_changes(current, values), *reworded]))):
        return False

    values["allows_erased_hashes"] = True
    changed = {name for name, value in values.items() if value != getattr(current, name)}
    fields: dict[str, Any] = model_to_dict(current, exclude=["id", "campaign"]) | values
    if campaign.state != State.DRAFT and not (fields["text"] or all(after.values())):
        raise Refusal("invalid", "Each language needs a consent text: its own, or the campaign's.")
    unchanged = [
        code
        for code, old in before.items()
        if changed <= {"text"} and (after[code] or fields["text"]) == (old.text or current.text)
    ]
    if changed:
        fields["spoken"] = ""
    if campaign.state == State.DRAFT:
        campaign.consent_versions.filter(pk=current.pk).update(**fields)
        current.texts.all().delete()
    else:
        fields |= {"version": current.version + 1, "unchanged_in": unchanged}
        campaign.consent_versions.create(**fields)
    version = campaign.current_consent()
    for code, old in before.items():
        spoken = old.spoken if code in unchanged else ""
        if after[code] or spoken:
            version.texts.create(language=code, text=after[code], spoken=spoken)
    audit_log.record(
        campaign,
        user,
        audit_log.Kind.CAMPAIGN,
        f"Consent, version {version.version}: changed {what}",
    )
    return version.spoken != current.spoken or any(
        old.spoken for code, old in before.items() if code not in unchanged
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
    """Return what must be done before speakers of every language can join and finish."""
    steps = what_the_pool_lacks(campaign)
    if lacking := unwritten(campaign):
        some = f" for {_names(lacking)}" * (len(lacking) < campaign.languages.count())
        steps.append(f"Write and save the consent text{some}.")
    return steps


def what_the_pool_lacks(campaign: Campaign) -> list[str]:
    """Say in which languages speakers would be offered nothing, or nothing that earns their pay."""
    offered = campaign.pool.filter(retired=False, kind__in=mix.offered_kinds(campaign))
    if not (supply := set(offered.values_list("kind", "language", "audience").distinct())):
        return ["Add pictures or questions to the pool."]
    spoken, terms = list(campaign.languages.all()), campaign.current_terms()
    every = {it.code for it in spoken}
    speaks = {
        pk: {code for it in groups for code in ([it["language"]] if "language" in it else every)}
        for pk, groups in campaign.audiences.values_list("pk", "groups")
    }
    served, talking = set[str](), set[str]()
    for kind, code, audience in supply:
        reached = speaks.get(audience, every) & ({code} if code else every)
        served |= reached
        talking |= reached if kind != "sentence" else set()
    advice = []
    if without := [it for it in spoken if it.code not in served]:
        advice.append(f"Add pictures or questions for {_names(without)}.")
    only_reading = [it for it in spoken if it.code in served - talking]
    if only_reading and terms.is_paid and terms.reading_s < terms.required_s:
        advice.append(
            f"With only sentences, nobody could earn their pay in {_names(only_reading)}. Add "
            "pictures or questions, or let enough reading count under Rates."
        )
    return advice


def _names(languages: list[Language]) -> str:
    return ", ".join(it.name for it in languages)


@transaction.atomic
def set_state(campaign: Campaign, user: User | None, state: str) -> None:
    """Open, pause or close a campaign.

    Volunteers who accepted a draft before it had any fee get the terms that it opens with.
    """
    lock_and_reload(campaign)
    if state not in (State.OPEN, State.PAUSED, State.CLOSED):
        never = f" This one is {campaign.state}, and cannot be a draft." * (state == State.DRAFT)
        raise Refusal("invalid", f"A campaign can be opened, paused or closed.{never}")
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


def check_texts(row: models.Model, values: dict[str, Any]) -> None:
    """Refuse a text that is too long for its field, or that a database cannot hold."""
    for name, value in values.items():
        if isinstance(value, str):
            longest = getattr(row._meta.get_field(name), "max_length", None) or LONGEST_TEXT
            label = name.replace("_", " ")
            if len(value) > longest:
                raise Refusal("invalid", f"The {label} can have at most {longest:,} characters.")
            if "\0" in value:
                raise Refusal("invalid", f"The {label} cannot hold a null character.")


def _has_promised(campaign: Campaign) -> bool:
    """Return whether anyone was promised a sum in the campaign's currency."""
    worked = campaign.staff.filter(tallies__rate__gt=0)
    return any(
        it.exists() for it in (campaign.speakers, campaign.teams.exclude(UNPAID_TEAM), worked)
    )


def lock_and_reload(campaign: Campaign) -> None:
    """Take the campaign's lock, and read what changed during the wait for it."""
    campaign.lock()
    campaign.refresh_from_db()
