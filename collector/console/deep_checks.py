"""Serves the Deep checks step: which checks run, and the models of each language."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from collector.campaigns import configuration
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Language, Role
from collector.console.campaign_settings import _redirect_after_save, show_step
from collector.core.refusals import Refusal
from collector.core.stale_forms import GuardedForm
from collector.core.views import visitor
from collector.recognisers import choosing
from qc.flags import DEEP_CHECKS

STEP = "step-checks"
ONCE_OPEN = (
    "Changes are for new takes. To apply them to earlier ones, run the checks again from the "
    "Checks page."
)


class ChecksForm(GuardedForm):
    checks = forms.MultipleChoiceField(
        label="Run these checks",
        choices=list(DEEP_CHECKS.items()),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="The checks of words and of language need draft transcripts. Comparing voices "
        "and estimating gender run only where the speaker's consent allows it.",
    )
    recogniser = forms.CharField(
        max_length=200,
        required=False,
        help_text="A Whisper, by its hub name (openai/whisper-base) or its folder; one of your own "
        "models (trained-1); transformers:NAME for another speech model; or server, if the "
        "operator has named one. Empty uses the default.",
    )
    voice_model = forms.CharField(
        max_length=200, required=False, help_text="An ONNX speaker model. Empty uses the default."
    )

    def __init__(self, data: Any, campaign: Campaign) -> None:
        self.choosers = _choosers(campaign)
        self.base_fields = dict(self.base_fields)  # type: ignore[misc]
        for name, language in self.choosers.items():
            if language:
                self.base_fields[name] = forms.CharField(
                    label=f"Recogniser for {language}",
                    max_length=200,
                    required=False,
                    help_text="Empty uses the one above.",
                )
        initial = {name: (each or campaign).recogniser for name, each in self.choosers.items()}
        initial["voice_model"] = campaign.voice_model
        checks = [name for name in DEEP_CHECKS if name not in campaign.checks_off]
        super().__init__(
            data, initial=initial | {"checks": checks}, field_order=["checks", *self.choosers]
        )


@role_required(Role.Kind.COORDINATOR)
def step(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Choose which deep checks run, and their models."""
    if request.method != "POST":
        return _show(request, campaign, ChecksForm(None, campaign))
    unusable = {}
    for name, language in _choosers(campaign).items():
        try:
            choosing.check(campaign, request.POST.get(name, "").strip(), language)
        except Refusal as refusal:
            unusable[name] = str(refusal)
    try:
        choosing.check_voice_model(campaign, request.POST.get("voice_model", "").strip())
    except Refusal as refusal:
        unusable["voice_model"] = str(refusal)
    with transaction.atomic():
        configuration.lock_and_reload(campaign)
        form = ChecksForm(request.POST, campaign)
        for name in unusable.keys() & form.fields.keys():
            form.add_error(name, unusable[name])
        if not form.is_valid():
            return _show(request, campaign, form)
        chosen, user = form.cleaned_data, visitor(request)
        choosing.switch_off(campaign, user, DEEP_CHECKS.keys() - chosen["checks"])
        choosing.choose_voice_model(campaign, user, chosen["voice_model"])
        for name, language in form.choosers.items():
            choosing.store(campaign, user, chosen[name], language)
    return _redirect_after_save(request, campaign, STEP)


def _choosers(campaign: Campaign) -> dict[str, Language | None]:
    """Return the fields that name a recogniser, each with its language if it is for only one."""
    languages = list(campaign.languages.all())
    shown = [each for each in languages if len(languages) > 1 or each.recogniser]
    return {"recogniser": None, **{f"recogniser_{each.code}": each for each in shown}}


def _show(request: HttpRequest, campaign: Campaign, form: ChecksForm) -> HttpResponse:
    return show_step(request, campaign, STEP, "form", form=form, once_open=ONCE_OPEN)
