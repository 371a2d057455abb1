"""Serves the Consent step, and the step that adds audio of the consent and the instructions."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from collector.campaigns import configuration
from collector.campaigns.default_texts import CONSENT_DRAFT
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Language, Role
from collector.console.campaign_settings import _redirect_after_save, settings_page, show_step
from collector.console.forms import LongText
from collector.core.refusals import Refusal
from collector.core.stale_forms import GuardedForm
from collector.core.views import reporting, visitor
from collector.recorder.spoken_texts import store_spoken

AUDIO_DROPPED = (
    "The audio of the old consent is removed, as it no longer matches. Record it again under "
    "Spoken texts."
)


class ConsentForm(GuardedForm):
    text = LongText(
        "Consent text",
        12,
        help_text="Have your ethics board approve it. With only the lab's name filled in, Hindi "
        "and Bengali readers get a machine's translation of it. Change anything else, and everyone "
        "gets your words as they are. Under it, speakers are also told that keyed "
        "hashes of a paid take outlast its erasure, until the campaign closes.",
    )
    contact = forms.CharField(max_length=200, help_text="Whom speakers can ask, or complain to.")
    ethics_reference = forms.CharField(max_length=200, required=False)
    retention_months = forms.IntegerField(
        label="Months to keep personal details", min_value=1, max_value=1200
    )
    release_licence = forms.CharField(
        max_length=100,
        required=False,
        help_text="Such as CC BY 4.0. If empty, speakers do not agree to any publication.",
    )
    allows_voice_comparison = forms.BooleanField(
        label="Speakers agree that a computer may compare voices", required=False
    )
    allows_gender_check = forms.BooleanField(
        label="Speakers agree that a computer may estimate gender", required=False
    )
    allows_transcription_server = forms.BooleanField(
        label="Speakers agree that recordings may be sent to a transcription server",
        required=False,
        help_text="Only the recogniser “server” needs this. Takes recorded under an earlier "
        "consent without it are never sent.",
    )


class SpokenForm(GuardedForm):
    audio = forms.FileField(required=False, error_messages={"empty": "That file is empty."})


@dataclass(frozen=True)
class SpokenText:
    """The instructions or the consent, in one language or as the campaign's, and its audio."""

    text: str
    language: Language | None
    words: str
    stored: str

    @property
    def watching(self) -> dict[str, str]:
        """What an upload must still match."""
        return {"The text": self.words, "Its audio": self.stored.removeprefix("spoken/")[:8]}


@settings_page
def consent(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the consent text, that of each language, and what they allow."""
    current, own = campaign.current_consent(), configuration.consent_texts(campaign)
    languages = list(campaign.languages.all())
    codes = {f"text_{each.code}": each.code for each in languages if len(languages) > 1 or own}
    initial = model_to_dict(current) | {name: own.get(code, "") for name, code in codes.items()}
    initial["text"] = current.text or ("" if own else CONSENT_DRAFT)
    form = _consent_form(languages if codes else [])(request.POST or None, initial=initial)
    if form.is_valid():
        values = dict(form.cleaned_data)
        texts = {code: values.pop(name) for name, code in codes.items()}
        try:
            if configuration.change_consent(campaign, visitor(request), texts, **values):
                messages.error(request, AUDIO_DROPPED)
            return _redirect_after_save(request, campaign, "step-consent")
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    warning = f"This is version {current.version}. Any change makes a new version, and every "
    warning += f"speaker{' whose consent it changes' if codes else ''} is asked to agree again."
    if not current.allows_erased_hashes:
        warning += " Until there is one, a take that is paid for and erased can be sent again."
    has_audio = current.spoken or current.texts.exclude(spoken="").exists()
    note = "A change removes the audio of the consent that it changes." if has_audio else ""
    context = {"form": form, "once_open": warning, "note": note}
    return show_step(request, campaign, "step-consent", "form", **context)


def _consent_form(languages: list[Language]) -> type[ConsentForm]:
    """Return the form with a text for each of these languages, under the campaign's."""
    if not languages:
        return ConsentForm
    hint = ConsentForm.base_fields["text"].help_text
    shared = f"For each language with no text of its own. {hint}"
    fields = {"text": LongText("Consent text", 8, required=False, help_text=shared)} | {
        f"text_{each.code}": LongText(
            f"Text for {each.name} speakers",
            5,
            required=False,
            help_text="If empty, they get the first text.",
        )
        for each in languages
    }
    return type("ConsentForm", (ConsentForm,), fields | {"field_order": list(fields)})


@role_required(Role.Kind.COORDINATOR)
def spoken_texts(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Upload or remove the audio of the instructions or the consent, read aloud."""
    if request.method != "POST":
        cards = [(it, SpokenForm(watching=it.watching)) for it in _spoken_texts(campaign).values()]
        return show_step(request, campaign, "spoken-texts", "spoken", cards=cards)

    def checked() -> tuple[SpokenText, Any]:
        named = request.POST.get("text", ""), request.POST.get("language", "")
        if not (spoken := _spoken_texts(campaign).get(named)):
            raise Refusal("invalid", "This campaign no longer has that text.")
        form = SpokenForm(request.POST, request.FILES, watching=spoken.watching)
        if not form.is_valid():
            raise Refusal("invalid", str(next(iter(form.errors.values()))[0]))
        return spoken, form.cleaned_data["audio"]

    with reporting(request, "Saved."):
        _, audio = checked()
        stored = store_spoken(audio.file) if audio else ""  # Too slow to do under the lock.
        with transaction.atomic():
            configuration.lock_and_reload(campaign)
            spoken, _ = checked()
            configuration.set_audio(
                campaign, visitor(request), spoken.text, stored, spoken.language
            )
    return redirect("spoken-texts", campaign.slug)


def _spoken_texts(campaign: Campaign) -> dict[tuple[str, str], SpokenText]:
    """Return the texts that can have audio, by their kind and their language's code."""
    version, languages = campaign.current_consent(), list(campaign.languages.all())
    own = {row.language: (row.text, row.spoken) for row in version.texts.all()}
    found = {}
    for text, shared, theirs in [
        (
            "instructions",
            (campaign.instructions, campaign.spoken),
            [(each.instructions, each.spoken) for each in languages],
        ),
        (
            "consent",
            (version.text, version.spoken),
            [own.get(each.code, ("", "")) for each in languages],
        ),
    ]:
        if not all(words for words, _ in theirs):
            found[text, ""] = SpokenText(text, None, *shared)
        for language, (words, stored) in zip(languages, theirs, strict=True):
            if len(languages) > 1 or words or stored:
                found[text, language.code] = SpokenText(text, language, words or shared[0], stored)
    return found
