"""Serves the steps of setting up a campaign. The same pages are its settings afterwards."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from collector.campaigns import configuration, india, questions
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.console import forms
from collector.core.stale_forms import GuardedForm
from collector.core.views import View, reporting, visitor
from collector.recorder.views import page_context

STEPS = {
    "step-basics": "Basics",
    "step-languages": "Languages",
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
def profile(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the profile questions, or replace them with the ready-made set for India."""
    form = GuardedForm(request.POST or None, watching={"Questions": _in_words(campaign.questions)})
    if "india" in request.POST and form.is_valid():
        configuration.change(campaign, visitor(request), questions=india.questions())
        return redirect("step-profile", campaign.slug)
    initial = [
        question | {"choices": "\n".join(choice["label"] for choice in question["choices"])}
        for question in campaign.questions
    ]
    rows = forms.QuestionForms(initial=initial)
    if form.is_bound and "india" not in request.POST:
        typed = forms.QuestionForms(request.POST)
        valid = typed.is_valid()
        built = questions.build(forms.kept_rows(typed), campaign.questions) if valid else []
        if valid and form.is_valid():
            configuration.change(campaign, visitor(request), questions=built)
            return _redirect_after_save(request, campaign, "step-profile")
        if not valid or _in_words(built) != form.seen["Questions"]:
            rows = typed
            form.warn_of_replacing("Questions")
    return show_step(request, campaign, "step-profile", "profile", form=form, rows=rows)


@settings_page
def targets(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the target hours, the shares to review, and the quotas."""
    groups = {f"{key}:{value}": label for (key, value), label in questions.labels(campaign).items()}
    initial = [quota | {"group": f"{quota['key']}:{quota['value']}"} for quota in campaign.quotas]

    def in_words(quotas: list[dict[str, Any]]) -> list[str]:
        named = ((f"{quota['key']}:{quota['value']}", quota["speakers"]) for quota in quotas)
        return [f"{groups.get(group, group)}, at most {most}" for group, most in named]

    form = forms.TargetsForm(
        request.POST or None,
        initial=model_to_dict(campaign),
        watching={"Quotas": in_words(campaign.quotas)},
    )
    rows = forms.QuotaForms(initial=initial, form_kwargs={"groups": groups})
    if form.is_bound:
        typed = forms.QuotaForms(request.POST, form_kwargs={"groups": groups})
        valid = typed.is_valid()
        quotas = _quotas_from(forms.kept_rows(typed)) if valid else []
        if valid and form.is_valid():
            configuration.change(campaign, visitor(request), quotas=quotas, **form.cleaned_data)
            return _redirect_after_save(request, campaign, "step-targets")
        if not valid or in_words(quotas) != form.seen["Quotas"]:
            rows = typed
            form.warn_of_replacing("Quotas")
    return show_step(request, campaign, "step-targets", "targets", form=form, rows=rows)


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
    entries = campaign.pool.filter(retired=False).select_related("stimulus").order_by("?")[:20]
    context = page_context(campaign, request.GET.get("speak", ""))
    context["campaign"]["has_room"] = True
    context["stimuli"] = [{"url": e.stimulus.url, "text": e.stimulus.text} for e in entries]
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


def _in_words(asked: list[dict[str, Any]]) -> list[str]:
    """List the questions, then all that is set on each, so that two such lists can be compared."""
    return [
        *(question["label"] for question in asked),
        *(f"{question['label']} must be answered" for question in asked if question["required"]),
        *(f"{q['label']}: {choice['label']}" for q in asked for choice in q["choices"]),
    ]


def _quotas_from(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    limits = {row["group"]: row["speakers"] for row in rows}
    return [
        dict(zip(("key", "value"), group.split(":", 1), strict=True), speakers=speakers)
        for group, speakers in limits.items()
    ]
