"""Where a coordinator uploads the instructions and the consent, read aloud."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collector.campaigns.models import Campaign, Role
from collector.campaigns.spoken import store_spoken
from collector.refusals import Refusal
from collector.web.guards import needs


class SpokenForm(forms.Form):
    text = forms.ChoiceField(choices=[("instructions", ""), ("consent", "")])
    audio = forms.FileField(required=False)


@needs(Role.Kind.COORDINATOR)
def spoken(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    holders = {"instructions": campaign, "consent": campaign.current_consent()}
    if request.method != "POST":
        return render(request, "console/spoken.html", {"campaign": campaign, "holders": holders})
    form = SpokenForm(request.POST, request.FILES)
    try:
        if not form.is_valid():
            raise Refusal("invalid", "That file is empty.")
        holder, audio = holders[form.cleaned_data["text"]], form.cleaned_data["audio"]
        holder.spoken = store_spoken(audio.file) if audio else ""  # type: ignore[attr-defined]
        holder.save(update_fields=["spoken"])
        messages.success(request, "Saved." if audio else "Removed.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("spoken-texts", campaign.slug)
