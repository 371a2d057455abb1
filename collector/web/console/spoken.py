"""Where a coordinator uploads the instructions and the consent, read aloud."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from collector.campaigns.models import Campaign, Role
from collector.campaigns.spoken import store_spoken
from collector.refusals import Refusal
from collector.web.console.steps import show_step
from collector.web.guards import needs, reporting


class SpokenForm(forms.Form):
    text = forms.ChoiceField(choices=[("instructions", ""), ("consent", "")])
    audio = forms.FileField(required=False)


@needs(Role.Kind.COORDINATOR)
def spoken(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    holders = {"instructions": campaign, "consent": campaign.current_consent()}
    if request.method != "POST":
        return show_step(request, campaign, "spoken-texts", "spoken", holders=holders)
    form = SpokenForm(request.POST, request.FILES)
    with reporting(request, "Saved."):
        if not form.is_valid():
            raise Refusal("invalid", "That file is empty.")
        holder, audio = holders[form.cleaned_data["text"]], form.cleaned_data["audio"]
        holder.spoken = store_spoken(audio.file) if audio else ""  # type: ignore[attr-defined]
        holder.save(update_fields=["spoken"])
    return redirect("spoken-texts", campaign.slug)
