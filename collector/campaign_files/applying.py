"""Creates or changes a campaign from a document of its settings: all of it, or none.

A key that is left out keeps its value. Each change goes through the function that the console's
page calls, so the lines that those write in the log are the list of what changed.
"""

from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from accounts.models import User
from collector.campaign_files import keys, safeguards
from collector.campaign_files.attachments import Attachments, Progress, Source
from collector.campaign_files.keys import naming
from collector.campaign_files.showing import settings_of
from collector.campaigns import configuration, language_names, languages, mix, pool, quota_settings
from collector.campaigns.audiences import CampaignScope
from collector.campaigns.consent import unwritten
from collector.campaigns.models import Campaign, Language
from collector.campaigns.question_settings import set_questions
from collector.campaigns.rate_settings import set_rates
from collector.checks import rule_changes
from collector.console.consent_settings import AUDIO_DROPPED
from collector.console.forms import NewCampaignForm
from collector.core.refusals import Conflict, Refusal
from collector.recognisers import catalogue, choosing
from stimuli.starter import install_starter_pool


@dataclass
class Outcome:
    """What a document changed, or would change, each in a sentence."""

    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # What it means for people who have joined.
    notes: list[str] = field(default_factory=list)
    applied: bool = False


class Unconfirmed(Conflict):
    """The refusal of changes that affect people who have joined, with their preview."""

    def __init__(self, outcome: Outcome) -> None:
        lines = ["Nothing was changed, as this needs confirming.", *outcome.changes]
        super().__init__("unconfirmed", "\n".join([*lines, *outcome.warnings]))
        self.outcome = outcome


def slug_of(document: Any) -> str:
    """Return the slug of the campaign that a document is for."""
    keys.require(document, dict, "The settings")
    if "slug" not in document:
        keys.cleaned(document, keys.SETTINGS, {})  # It may be misspelt, or under a table.
        raise Refusal("invalid", 'slug: Give the campaign\'s short name, as in slug = "pune-2027".')
    keys.require(document["slug"], str, "slug")
    return document["slug"].strip().lower()


def apply(
    campaign: Campaign | None,
    user: User | None,
    document: Any,
    attachments: Attachments,
    *,
    confirmed: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Outcome:
    """Apply a document to the campaign or, with none, to a new one.

    Unless it is `confirmed`, a change that has a warning is refused. A dry run keeps nothing.
    """
    given = keys.cleaned(document, keys.SETTINGS, settings_of(campaign) if campaign else {})
    slug = campaign.slug if campaign and "slug" not in given else slug_of(document)
    if campaign and slug != campaign.slug.lower():
        raise Refusal("invalid", f"slug: It is {campaign.slug}, and cannot change.")
    sources, outcome = attachments.sources(given.get("stimuli", [])), Outcome()
    of_rules = safeguards.of_rules(campaign, given.get("rules", {})) if campaign else []
    _find_recognisers(campaign, given)

    def attempt(*, with_stimuli: bool) -> Outcome:
        changing = Changes(campaign, slug, user, given, attachments, audio)
        with transaction.atomic():
            found = changing.make(sources, with_stimuli=with_stimuli)
            found.warnings += of_rules
            if found.warnings and not (confirmed or dry_run):
                raise Unconfirmed(found)
            found.applied = with_stimuli and not dry_run
            transaction.set_rollback(not found.applied)
        return found

    try:
        audio = _stored_audio(given, attachments)
        if pool.STARTER in given.get("stimuli", []):
            install_starter_pool()  # Here, so that undoing the rest leaves no file without a row.
        if sources:
            # Stimuli are read by the new languages and questions, but not under the lock.
            attempt(with_stimuli=False)
            for source in sources:
                with naming(f"stimuli: {source.name}"):
                    attachments.store_stimuli(slug, source, progress)
        outcome = attempt(with_stimuli=True)
    finally:
        if not outcome.applied:
            attachments.discard()
    return outcome


def _find_recognisers(campaign: Campaign | None, given: dict[str, Any]) -> None:
    """Refuse a new recogniser that does not exist. It may ask a hub, so the lock comes after."""
    tables = {f"language.{code}": own for code, own in given.get("language", {}).items()}
    known = (
        [campaign.recogniser, *(it.recogniser for it in campaign.languages.all())]
        if campaign
        else []
    )
    for key, table in ({"checks": given.get("checks", {})} | tables).items():
        if (name := table.get("recogniser")) and name not in known:
            with naming(f"{key}.recogniser"):
                catalogue.check_exists(name)


def _stored_audio(given: dict[str, Any], attachments: Attachments) -> dict[tuple[str, str], str]:
    """Store the audio that is named, and return it by language ("" for all) and by text."""
    named = [
        ("", "instructions", "instructions_audio", given.get("instructions_audio")),
        ("", "consent", "consent.audio", given.get("consent", {}).get("audio")),
        *(
            (code, text, f"language.{code}.{text}_audio", own.get(f"{text}_audio"))
            for code, own in given.get("language", {}).items()
            for text in ("instructions", "consent")
        ),
    ]
    stored = {}
    for code, text, key, name in named:
        if name is not None:
            with naming(key):
                stored[code, text] = attachments.store_audio(name)
    return stored


class Changes:
    """One pass over a document, in an order that lets each part rely on those before it."""

    def __init__(
        self,
        campaign: Campaign | None,
        slug: str,
        user: User | None,
        given: dict[str, Any],
        attachments: Attachments,
        audio: dict[tuple[str, str], str],
    ) -> None:
        self.existing, self.slug, self.user, self.given = campaign, slug, user, given
        self.attachments, self.audio, self.notes = attachments, audio, list[str]()

    def make(self, sources: list[Source], *, with_stimuli: bool) -> Outcome:
        """Make every change. Call it in a transaction."""
        campaign = self.campaign = self._lock_or_create()
        before = safeguards.Promises.of(campaign)
        logged = campaign.audit.order_by("pk").values_list("pk", flat=True).last() or 0
        instructions = self._spoken_instructions()
        self._languages()
        self._own_fields()
        self._consent()
        now = self._spoken_instructions()
        if any(now.get(audio, text) != text for audio, text in instructions.items()):
            self.notes.append("The instructions have changed, but not their audio.")
        self._checks()
        self._questions_and_quotas()
        self._pay_and_rules()
        self._stimuli(sources, with_stimuli)
        if "mix" in self.given:
            with naming("mix"):
                self._mix(with_stimuli)
        state = self.given.get("state", campaign.state).lower()
        if with_stimuli and state != campaign.state:
            with naming("state"):
                if not self.existing and state in (Campaign.State.PAUSED, Campaign.State.CLOSED):
                    configuration.set_state(campaign, self.user, Campaign.State.OPEN)
                configuration.set_state(campaign, self.user, state)
        entries = campaign.audit.filter(pk__gt=logged if self.existing else 0).order_by("pk")
        changes = list(entries.values_list("summary", flat=True))
        return Outcome(changes, safeguards.warnings(campaign, before, state), self.notes)

    def _lock_or_create(self) -> Campaign:
        if self.existing:
            configuration.lock_and_reload(self.existing)
            return self.existing
        name = self.given.get("name", self.slug)
        form = NewCampaignForm({"slug": self.slug, "name": name, "languages": "en"})
        for key, causes in form.errors.items():
            raise Refusal("invalid", f"{key}: {causes[0]}")
        own: dict[str, Any] = {"questions": []} if "questions" in self.given else {}
        return configuration.start_campaign(self.user, self.slug, name, self._listed({}), **own)

    def _listed(self, present: dict[str, str]) -> dict[str, str]:
        """Return the names by code of the languages that the document lists."""
        tables, listed = self.given.get("language", {}), {}
        for text in self.given.get("languages", present or ["en"]):
            keys.require(text, str, "languages")
            with naming("languages"):
                if text in present:
                    listed[text] = present[text]
                elif name := tables.get(text, {}).get("name"):
                    listed |= [language_names.checked(text, name)]
                else:
                    listed |= [language_names.identify(text)]
        if not 0 < len(listed) <= languages.MOST_LANGUAGES:
            raise Refusal("invalid", f"languages: Name from 1 to {languages.MOST_LANGUAGES}.")
        return listed

    def _languages(self) -> None:
        campaign, user = self.campaign, self.user
        listed = self._listed(dict(campaign.languages.values_list("code", "name")))
        with naming("languages"):
            kept = [languages.add(campaign, user, code, name) for code, name in listed.items()]
            for language in campaign.languages.exclude(pk__in=[each.pk for each in kept]):
                languages.remove(language, user)
        self.tables: dict[str, Language] = {}
        for code, own in self.given.get("language", {}).items():
            with naming(f"language.{code[:60]}"):
                language = languages.find_among(kept, code)
                if language in self.tables.values():
                    raise Refusal("invalid", f"{language} has two tables.")
                self.tables[code] = language
                values = {key: own[key] for key in keys.LANGUAGE_FIELDS if key in own}
                languages.change(language, user, **values)

    def _own_fields(self) -> None:
        values = {key: self.given[key] for key in keys.BASICS if key in self.given}
        configuration.change(self.campaign, self.user, **values, **self.given.get("review", {}))

    def _consent(self) -> None:
        campaign, given = self.campaign, self.given.get("consent", {})
        values = {name: given[key] for key, name in keys.CONSENT_FIELDS.items() if key in given}
        texts = {
            self.tables[code].code: own["consent"]
            for code, own in self.given.get("language", {}).items()
            if "consent" in own
        }
        spoken = self._consent_audio()
        with naming("consent"):
            configuration.change_consent(campaign, self.user, texts, **values)
        dropped = spoken - self._consent_audio()
        for (code, text), stored in self.audio.items():
            configuration.set_audio(campaign, self.user, text, stored, self.tables.get(code))
        now = self._consent_audio()
        if dropped & now:
            cause = "consent: It has changed, but not its audio."
            raise Refusal("invalid", f'{cause} Record it again, or give "" for the audio.')
        if {code for code, _ in dropped} - {code for code, _ in now}:
            self.notes.append(AUDIO_DROPPED)
        if campaign.state != Campaign.State.DRAFT and (lacking := unwritten(campaign)):
            raise Refusal("invalid", f"consent: Give a text for {languages.listed(lacking)}.")
        if (values or texts) and not campaign.current_consent().contact:
            self.notes.append("The consent names no contact whom speakers can ask or complain to.")

    def _spoken_instructions(self) -> dict[tuple[str, str], str]:
        """Return the instructions that have audio, by language and audio."""
        campaign = self.campaign
        own = campaign.languages.values_list("code", "spoken", "instructions")
        every = [("", campaign.spoken, campaign.instructions), *own]
        return {(code, audio): text for code, audio, text in every if audio}

    def _consent_audio(self) -> set[tuple[str, str]]:
        version = self.campaign.current_consent()
        every = [("", version.spoken), *version.texts.values_list("language", "spoken")]
        return {(code, stored) for code, stored in every if stored}

    def _checks(self) -> None:
        campaign, user, given = self.campaign, self.user, self.given.get("checks", {})
        if "off" in given:
            for name in given["off"]:
                keys.require(name, str, "checks.off")
            with naming("checks.off"):
                choosing.switch_off(campaign, user, given["off"])
        if "voice_model" in given:
            with naming("checks.voice_model"):
                choosing.choose_voice_model(campaign, user, given["voice_model"])
        if "recogniser" in given:
            with naming("checks.recogniser"):
                self._choose(given["recogniser"], None)
        for code, own in self.given.get("language", {}).items():
            if "recogniser" in own:
                with naming(f"language.{code}.recogniser"):
                    self._choose(own["recogniser"], self.tables[code])

    def _choose(self, name: str, language: Language | None) -> None:
        choosing.check(self.campaign, name, language, exists=True)
        choosing.store(self.campaign, self.user, name, language)

    def _questions_and_quotas(self) -> None:
        campaign, given = self.campaign, self.given
        if given.get("questions", campaign.questions) != campaign.questions:
            with naming("questions"):
                set_questions(campaign, self.user, list(map(self._with_sheet, given["questions"])))
        if (rows := given.get("quotas")) is not None:
            with naming("quotas"):
                if isinstance(rows, str):
                    rows = quota_settings.read_quota_sheet(campaign, *self.attachments.sheet(rows))
                quota_settings.set_quotas(campaign, self.user, rows)

    def _with_sheet(self, question: Any) -> Any:
        if not (isinstance(question, dict) and "sheet" in question):
            return question
        keys.require(question["sheet"], str, "sheet")
        return question | {"sheet": self.attachments.sheet(question["sheet"])}

    def _pay_and_rules(self) -> None:
        campaign, user, given = self.campaign, self.user, self.given
        if given.get("pay"):
            with naming("pay"):
                set_rates(campaign, user, **given["pay"])
        with naming("rules"):  # Their preview is among the warnings.
            rule_changes.change_rules(campaign, user, given.get("rules", {}))

    def _mix(self, with_stimuli: bool) -> None:
        """Keep the shares that are left out. The usual mix has none to keep."""
        given, campaign = self.given["mix"], self.campaign
        named = {mix.name_of(key) for key in given}
        kept = {name: share for name, share in campaign.mix.items() if given and name not in named}
        if given and (missing := [name for name in mix.NAMES if name not in named | kept.keys()]):
            raise Refusal("invalid", f"Give the share of {' and '.join(missing)} too, or 0.")
        pool.set_mix(campaign, self.user, kept | given, checks_pool=with_stimuli)

    def _stimuli(self, sources: list[Source], are_stored: bool) -> None:
        campaign = self.campaign
        if pool.STARTER in self.given.get("stimuli", []):
            pool.add_starter(campaign, self.user)
        for source in sources:
            language, limits = source.options.get("language", ""), source.options.get("limits")
            with naming(f"stimuli: {source.name}"):
                source.scope = CampaignScope(campaign, language, limits)
            if are_stored and self.attachments.pool:
                pool.offer(campaign, self.user, self.attachments.pool, source.report, source.name)
                self.notes += source.report.notes
