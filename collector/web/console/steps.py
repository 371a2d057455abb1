"""The steps of setting up a campaign. The same pages are its settings afterwards."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collector.campaigns.models import Campaign

STEPS = {
    "step-basics": "Basics",
    "step-pool": "Pictures",
    "step-profile": "Profile",
    "step-consent": "Consent",
    "step-rules": "Rules",
    "step-checks": "Deep checks",
    "step-rates": "Rates and budget",
    "step-targets": "Targets",
    "spoken-texts": "Spoken texts",
    "step-open": "Open or close",
}


def _following(step: str) -> str:
    names = list(STEPS)
    return names[min(names.index(step) + 1, len(names) - 1)]


def show_step(
    request: HttpRequest, campaign: Campaign, step: str, template: str, **context: Any
) -> HttpResponse:
    frame = {
        "campaign": campaign,
        "steps": STEPS,
        "step": step,
        "step_name": STEPS[step],
        "next_step": _following(step),
        "is_draft": campaign.state == Campaign.State.DRAFT,
    }
    return render(request, f"console/settings/{template}.html", frame | context)


def saved(request: HttpRequest, campaign: Campaign, step: str) -> HttpResponse:
    if campaign.state == Campaign.State.DRAFT and "stay" not in request.POST:
        return redirect(_following(step), campaign.slug)
    messages.success(request, "Saved.")
    return redirect(step, campaign.slug)
