"""Finds, adds, corrects and removes a campaign's languages."""

from collections.abc import Iterable
from typing import Any

from django.db import models, transaction

from accounts.models import User
from collector.campaigns import audit_log, question_settings
from collector.campaigns.audit_log import describe_changes
from collector.campaigns.configuration import check_texts, lock_and_reload
from collector.campaigns.language_names import checked, folded, identify, known_code
from collector.campaigns.models import Campaign, Consent, ConsentText, Language, PoolEntry
from collector.core.refusals import Refusal
from stimuli.models import Stimulus
from stimuli.report import Group

MOST_LANGUAGES = 100


def find(campaign: Campaign, text: str) -> Language:
    """Return the campaign's language that a code or a name stands for, or refuse it."""
    return find_among(campaign.languages.all(), text)


def code_of(campaign: Campaign, text: str) -> str:
    """Return the code of the language that a filter names, or "" if it names none."""
    return text and find(campaign, text).code


def chosen(campaign: Campaign, text: str, advice: str = "") -> Language:
    """Return the language that somebody names. Where there is only one, they need not."""
    languages = list(campaign.languages.all())
    if text:
        return find_among(languages, text)
    if len(languages) > 1:
        message = f"Give one of these languages: {listed(languages)}. {advice}"
        raise Refusal("language_needed", message.strip())
    return languages[0]


def find_among(languages: Iterable[Language], text: str) -> Language:
    """Do as `find` with no query, as for each row of a sheet."""
    languages, word = list(languages), folded(text)
    known = known_code(text)
    for found in (
        [each for each in languages if word == folded(each.code)],
        [each for each in languages if word == folded(each.name)],
        [each for each in languages if known and known == known_code(each.code)],
        [each for each in languages if word.split("-")[0] == each.code],
    ):
        if len(found) == 1:
            return found[0]
    message = f"“{text[:60]}” is not one of this campaign's languages: {listed(languages)}."
    raise Refusal("unknown_language", message)


def listed(languages: Iterable[Language]) -> str:
    return ", ".join(f"{each.name} ({each.code})" for each in languages)


def codes_of(campaign: Campaign, named: Iterable[str]) -> list[str]:
    """Return the codes of the languages that these names or codes stand for, in their order."""
    spoken = list(campaign.languages.all())
    wanted = {find_among(spoken, name) for name in named if name.strip()}
    return [each.code for each in spoken if each in wanted]


def identify_all(text: str) -> dict[str, str]:
    """Return the names by code, for a list such as "Hindi, bn, Khortha (kht)"."""
    parts = [part for part in text.replace(";", ",").split(",") if part.strip()]
    if not 0 < len(parts) <= MOST_LANGUAGES:
        raise Refusal("invalid", f"Name from 1 to {MOST_LANGUAGES} languages.")
    return dict(map(identify, parts))


@transaction.atomic
def add(campaign: Campaign, user: User | None, code: str, name: str = "") -> Language:
    """Add a language, unless the campaign has it. A known code needs no name."""
    lock_and_reload(campaign)
    if present := campaign.languages.filter(code__iexact=code.strip()).first():
        checked(code, name or present.name)
        return present
    code, name = checked(code, name)
    _require_unused(campaign.languages.all(), code, name)
    if campaign.languages.count() >= MOST_LANGUAGES:
        raise Refusal("invalid", f"A campaign has at most {MOST_LANGUAGES} languages.")
    language = campaign.languages.create(code=code, name=name)
    audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, f"Added {listed([language])}")
    return language


@transaction.atomic
def change(language: Language, user: User | None, **values: Any) -> None:
    """Change a language's name, instructions, eligibility question or recogniser.

    A new `code` is a correction: all that was stored under the old one gets it.
    """
    campaign = language.campaign
    lock_and_reload(campaign)
    language.refresh_from_db()
    old_code = language.code
    naming = values.get("code", old_code), values.get("name", language.name)
    if naming != (old_code, language.name):
        values["code"], values["name"] = checked(*naming)
        _require_unused(campaign.languages.exclude(pk=language.pk), values["code"], values["name"])
    check_texts(language, values)
    if not (what := describe_changes(language, values)):
        return
    summary = f"Changed {language.name}: {what}"
    campaign.languages.filter(pk=language.pk).update(**values)
    language.refresh_from_db()
    if language.code != old_code:
        _rewrite_code(campaign, old_code, language.code)
    audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, summary)


@transaction.atomic
def remove(language: Language, user: User | None) -> None:
    """Remove a language that has no speakers or recordings, and is not the last."""
    campaign, code = language.campaign, language.code
    lock_and_reload(campaign)
    if not campaign.languages.filter(pk=language.pk).exists():
        return
    if campaign.languages.count() == 1:
        raise Refusal("invalid", "A campaign needs a language. Add another one first.")
    if any(
        rows.filter(language=code).exists() for rows in (campaign.speakers, campaign.recordings)
    ):
        raise Refusal("invalid", f"{language} cannot be removed: it has speakers or recordings.")
    if Consent.objects.filter(version__campaign=campaign, language=code).exists():
        raise Refusal("invalid", f"{language} cannot be removed: people agreed to its consent.")
    for row in _reviewers(campaign, code):
        if row.languages == [code]:  # An empty list would open every language to them.
            message = f"A reviewer, or an invitation, has only {language}. Change that first."
            raise Refusal("invalid", message)
        row.languages.remove(code)
        row.save(update_fields=["languages"])
    ConsentText.objects.filter(version__campaign=campaign, language=code).delete()
    audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, f"Removed {listed([language])}")
    campaign.languages.filter(pk=language.pk).delete()


def _require_unused(others: Iterable[Language], code: str, name: str) -> None:
    for other in others:
        if folded(other.code) == folded(code) or folded(other.name) == folded(name):
            raise Refusal("invalid", f"This campaign already has {listed([other])}.")


def _reviewers(campaign: Campaign, code: str) -> list[Any]:
    """Return the roles and the open invitations that name a language."""
    rows: list[Any] = [*campaign.roles.all(), *campaign.invitations.filter(accepted_by=None)]
    return [row for row in rows if code in row.languages]


def _rewrite_code(campaign: Campaign, old: str, new: str) -> None:
    # Through the relations, as most of these tables belong to folders above this one.
    for relation in Campaign._meta.get_fields(include_hidden=True):
        if not isinstance(relation, models.ManyToOneRel):
            continue
        table: type[models.Model] = relation.related_model
        if any(field.attname == "language" for field in table._meta.concrete_fields):
            rows = table._base_manager.filter(**{relation.field.name: campaign, "language": old})
            rows.update(language=new)
    ConsentText.objects.filter(version__campaign=campaign, language=old).update(language=new)
    Consent.objects.filter(version__campaign=campaign, language=old).update(language=new)
    for version in campaign.consent_versions.all():
        version.unchanged_in = [new if code == old else code for code in version.unchanged_in]
        version.save(update_fields=["unchanged_in"])
    question_settings.rename_language(campaign, old, new)
    stimuli = Stimulus.objects.filter(entries__campaign=campaign, language=old)
    elsewhere = PoolEntry.objects.filter(stimulus__in=stimuli).exclude(campaign=campaign)
    if other := elsewhere.values_list("campaign__name", flat=True).first():
        message = f"The code {old} cannot change: the campaign “{other}” shares stimuli in it."
        raise Refusal("invalid", message)
    stimuli.update(language=new)

    def renamed(groups: list[Group]) -> list[Group]:
        return [it | {"language": new} if it.get("language") == old else it for it in groups]

    for audience in campaign.audiences.all():
        audience.groups = renamed(audience.groups)
        audience.save(update_fields=["groups"])
    for pk, imported in list(campaign.pool.values_list("pk", "imported")):
        if (now := {source: renamed(it) for source, it in imported.items()}) != imported:
            campaign.pool.filter(pk=pk).update(imported=now)
    for row in _reviewers(campaign, old):
        row.languages = [new if code == old else code for code in row.languages]
        row.save(update_fields=["languages"])
