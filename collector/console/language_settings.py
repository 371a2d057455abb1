"""Serves the Languages step: adding, correcting and removing a campaign's languages."""

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from collector.campaigns import configuration, languages
from collector.campaigns.language_names import LONGEST_CODE, LONGEST_NAME, own_name
from collector.campaigns.models import Campaign
from collector.console.campaign_settings import settings_page, show_step
from collector.console.forms import LanguagesField, LongText
from collector.core.language import interface_for
from collector.core.refusals import Refusal
from collector.core.stale_forms import GuardedForm
from collector.core.views import reporting, visitor

STEP = "step-languages"


class AddLanguagesForm(forms.Form):
    languages = LanguagesField(label="Add languages")


class LanguageForm(GuardedForm):
    name = forms.CharField(max_length=LONGEST_NAME, help_text="In English, such as Marathi.")
    code = forms.CharField(
        max_length=LONGEST_CODE,
        help_text="Its ISO 639 code, such as mr or kok. Change it only to correct a mistake: "
        "this language's speakers, recordings and stimuli get the new code.",
    )
    eligibility_question = forms.CharField(
        max_length=300,
        required=False,
        widget=forms.TextInput({"dir": "auto"}),
        help_text="If empty, the one under Basics.",
    )
    instructions = LongText(
        "Instructions",
        7,
        required=False,
        help_text="One on each line. If empty, those under Basics.",
    )


@settings_page
def overview(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the languages with what each has of its own, and add more on POST."""
    form = AddLanguagesForm(request.POST or None)
    if form.is_valid():
        with reporting(request, "Saved. Give each language its consent text and its questions."):
            for code, name in form.cleaned_data["languages"].items():
                languages.add(campaign, visitor(request), code, name)
        return redirect(STEP, campaign.slug)
    people = campaign.speakers.filter(merged_into=None, withdrawn_at=None)
    speakers = dict(people.values_list("language").annotate(Count("pk")).order_by())
    texts = configuration.consent_texts(campaign)
    rows = [
        {
            "language": language,
            "own_name": own_name(language.code, language.name),
            "speakers": speakers.get(language.code, 0),
            "has_consent": language.code in texts,
            "is_translated": interface_for(language.code),
        }
        for language in campaign.languages.all()
    ]
    return show_step(request, campaign, STEP, "languages", form=form, languages=rows)


@settings_page
def detail(request: HttpRequest, campaign: Campaign, language_id: int) -> HttpResponse:
    """Edit one language, or remove it."""
    language = get_object_or_404(campaign.languages, pk=language_id)
    if "remove" in request.POST:
        with reporting(request, f"Removed {language}."):
            languages.remove(language, visitor(request))
        return redirect(STEP, campaign.slug)
    form = LanguageForm(request.POST or None, initial=model_to_dict(language))
    if form.is_valid():
        try:
            languages.change(language, visitor(request), **form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            language = campaign.languages.get(pk=language_id)
        else:
            messages.success(request, "Saved.")
            if language.spoken and "instructions" in form.changed_data:
                messages.error(request, "The audio under Spoken texts is of the old instructions.")
            return redirect(STEP, campaign.slug)
    context = {"form": form, "language": language, "step_name": language.name}
    return show_step(request, campaign, STEP, "language", **context)
