"""Serves the steps of setting up a campaign. The same pages are its settings afterwards."""

from functools import wraps
from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from collector.campaigns import configuration, mix
from collector.campaigns.audiences import Audiences
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.console import forms
from collector.core.stale_forms import GuardedForm
from collector.core.views import View, reporting, visitor
from collector.recorder.serializers import OfferSerializer
from collector.recorder.views import page_context

STEPS = {
    "step-basics": "Basics",
    "step-languages": "Languages",
    "step-pool": "Pictures and texts",
    "step-profile": "Profile",
    "step-consent": "Consent",
    "step-rules": "Rules",
    "step-checks": "Deep checks",
    "step-rates": "Rates and budget",
    "step-targets": "Targets",
    "step-quotas": "Quotas",
    "spoken-texts": "Spoken texts",
    "step-open": "Open or close",
}


def settings_page(view: View) -> View:
    """Guard a page for coordinators. A POST holds the campaign's lock from reading to saving."""
    return role_required(Role.Kind.COORDINATOR)(_locked(view))


def _locked(view: View) -> View:
    @wraps(view)
    def locked(request: HttpRequest, campaign: Campaign, **parts: Any) -> HttpResponseBase:
        if request.method != "POST":
            return view(request, campaign, **parts)
        with transaction.atomic():
            configuration.lock_and_reload(campaign)
            return view(request, campaign, **parts)

    return locked


@settings_page
def basics(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the campaign's name, eligibility and instructions."""
    form = forms.BasicsForm(request.POST or None, initial=model_to_dict(campaign))
    if form.is_valid():
        configuration.change(campaign, visitor(request), **form.cleaned_data)
        if campaign.spoken and "instructions" in form.changed_data:
            messages.error(request, "The audio under Spoken texts is of the old instructions.")
        return _redirect_after_save(request, campaign, "step-basics")
    return show_step(request, campaign, "step-basics", "form", form=form)


@settings_page
def targets(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the target hours, and the shares to review and to hear."""
    form = forms.TargetsForm(request.POST or None, initial=model_to_dict(campaign))
    if form.is_valid():
        configuration.change(campaign, visitor(request), **form.cleaned_data)
        return _redirect_after_save(request, campaign, "step-targets")
    return show_step(request, campaign, "step-targets", "form", form=form)


@settings_page
def open_or_close(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show what the campaign lacks before it can open, and change its state on POST."""
    state, watching = request.POST.get("state", ""), {"State": campaign.state}
    opening = state == Campaign.State.OPEN
    sent = request.POST if request.method == "POST" else None
    form = forms.OpenForm(
        sent if opening else None, initial=model_to_dict(campaign), watching=watching
    )
    stop_form = GuardedForm(None if opening else sent, watching=watching)
    if form.is_valid() or stop_form.is_valid():
        with reporting(request), transaction.atomic():
            configuration.set_state(campaign, visitor(request), state)
            if opening:
                configuration.change(campaign, visitor(request), **form.cleaned_data)
            closed = state == Campaign.State.CLOSED
            return redirect("pay-closing" if closed else "campaign", campaign.slug)
        return redirect("step-open", campaign.slug)
    unready = configuration.steps_before_opening(campaign)
    context = {"form": form, "stop_form": stop_form, "unready": unready}
    return show_step(request, campaign, "step-open", "open", **context)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def preview(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show the recorder's own screens, with a script that turns the pages and stores nothing."""
    context = page_context(campaign, request.GET.get("speak", ""))
    context["campaign"]["has_room"], context["language_is_full"] = True, False
    theirs = Audiences(campaign).open_to({"language": context["campaign"]["language"]})
    entries = campaign.pool.filter(theirs, retired=False).select_related("stimulus")
    by_kind = [entries.filter(kind=it).order_by("lot")[:7] for it in mix.offered_kinds(campaign)]
    in_turn = [entry for row in zip_longest(*by_kind) for entry in row if entry]
    context["stimuli"] = OfferSerializer(in_turn, many=True).data
    return render(request, "console/preview.html", context)


def show_step(
    request: HttpRequest, campaign: Campaign, step: str, template: str, **context: Any
) -> HttpResponse:
    """Render a settings page inside the list of steps."""
    frame = {
        "campaign": campaign,
        "steps": STEPS,
        "step": step,
        "step_name": STEPS[step],
        "next_step": _next_step(step),
        "is_draft": campaign.state == Campaign.State.DRAFT,
    }
    return render(request, f"console/settings/{template}.html", frame | context)


def _redirect_after_save(request: HttpRequest, campaign: Campaign, step: str) -> HttpResponse:
    """Go on to the next step while the campaign is a draft. Otherwise stay on this one."""
    if campaign.state == Campaign.State.DRAFT and "stay" not in request.POST:
        return redirect(_next_step(step), campaign.slug)
    messages.success(request, "Saved.")
    return redirect(step, campaign.slug)


def _next_step(step: str) -> str:
    names = list(STEPS)
    return names[min(names.index(step) + 1, len(names) - 1)]
