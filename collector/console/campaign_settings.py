"""Serves the steps of setting up a campaign. The same pages are its settings afterwards."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from collector.campaigns import configuration, india, questions
from collector.campaigns.configuration import CONSENT_DRAFT
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role, RuleChange
from collector.checks import rule_changes
from collector.console import forms
from collector.core.refusals import Refusal
from collector.core.views import reporting, visitor
from collector.recorder.spoken_texts import store_spoken
from collector.recorder.views import page_context
from qc.flags import DEEP_CHECKS
from qc.rules import Rules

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


@role_required(Role.Kind.COORDINATOR)
def basics(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the campaign's name, language, eligibility and instructions."""
    form = forms.BasicsForm(request.POST or None, initial=model_to_dict(campaign))
    if form.is_valid():
        configuration.change(campaign, visitor(request), **form.cleaned_data)
        return _redirect_after_save(request, campaign, "step-basics")
    return show_step(request, campaign, "step-basics", "form", form=form)


@role_required(Role.Kind.COORDINATOR)
def profile(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the profile questions, or replace them with the ready-made set for India."""
    if "india" in request.POST:
        configuration.change(campaign, visitor(request), questions=india.questions())
        return redirect("step-profile", campaign.slug)
    initial = [
        question | {"choices": "\n".join(choice["label"] for choice in question["choices"])}
        for question in campaign.questions
    ]
    rows = forms.QuestionForms(request.POST or None, initial=initial)
    if rows.is_valid():
        built = questions.build(forms.kept_rows(rows), campaign.questions)
        configuration.change(campaign, visitor(request), questions=built)
        return _redirect_after_save(request, campaign, "step-profile")
    return show_step(request, campaign, "step-profile", "profile", rows=rows)


@role_required(Role.Kind.COORDINATOR)
def consent(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the consent text and what it allows."""
    current = campaign.current_consent()
    initial = model_to_dict(current) | {"text": current.text or CONSENT_DRAFT}
    form = forms.ConsentForm(request.POST or None, initial=initial)
    if form.is_valid():
        configuration.change_consent(campaign, visitor(request), **form.cleaned_data)
        return _redirect_after_save(request, campaign, "step-consent")
    warning = f"This is version {current.version}. Any change makes a new version, and every "
    warning += "speaker is asked to agree again."
    if not current.allows_erased_hashes:
        warning += " Until there is one, a take that is paid for and erased can be sent again."
    return show_step(request, campaign, "step-consent", "form", form=form, once_open=warning)


@role_required(Role.Kind.COORDINATOR)
def rules(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the thresholds. Once there are recordings, show a change's effect before it applies."""
    current = asdict(campaign.rules)
    form = forms.RulesForm(request.POST or None, initial=current)
    if not form.is_valid():
        warning = "You will see what a change does to the recordings before it applies."
        return show_step(request, campaign, "step-rules", "form", form=form, once_open=warning)
    changes = {name: value for name, value in form.cleaned_data.items() if value != current[name]}
    if changes and campaign.recordings.exists():
        change = rule_changes.propose(campaign, changes, visitor(request))
        return redirect("rule-change", campaign.slug, change.pk)
    if changes:
        rule_changes.apply(campaign, changes, visitor(request))
    return _redirect_after_save(request, campaign, "step-rules")


@role_required(Role.Kind.COORDINATOR)
def rule_change(request: HttpRequest, campaign: Campaign, change_id: int) -> HttpResponse:
    """Show what a proposed change of rules would do, and confirm it on POST."""
    change = get_object_or_404(campaign.rule_changes, pk=change_id)
    if request.method == "POST":
        with reporting(request):
            rule_changes.confirm(change, visitor(request))
        return redirect("rule-change", campaign.slug, change.pk)
    moves = [
        (forms.RulesForm.base_fields[name].label, getattr(Rules(**change.before), name), value)
        for name, value in change.changes.items()
    ]
    working = change.state in (RuleChange.State.PREVIEWING, RuleChange.State.APPLYING)
    credit_minutes = (change.effect or {}).get("credited_ms", 0) / 60_000
    context = {"change": change, "moves": moves, "working": working, "minutes": credit_minutes}
    response = show_step(request, campaign, "step-rules", "rule_change", **context)
    if working:
        response["Refresh"] = "1"
    return response


@role_required(Role.Kind.COORDINATOR)
def deep_checks(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Choose which deep checks run, and their models."""
    initial = {
        "checks": [name for name in DEEP_CHECKS if name not in campaign.checks_off],
        "whisper_model": campaign.whisper_model,
        "voice_model": campaign.voice_model,
    }
    form = forms.ChecksForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        wanted = form.cleaned_data.pop("checks")
        off = [name for name in DEEP_CHECKS if name not in wanted]
        configuration.change(campaign, visitor(request), checks_off=off, **form.cleaned_data)
        return _redirect_after_save(request, campaign, "step-checks")
    warning = "Changes are for new takes. To apply them to earlier ones, run the checks again "
    warning += "from the Checks page."
    return show_step(request, campaign, "step-checks", "form", form=form, once_open=warning)


@role_required(Role.Kind.COORDINATOR)
def rates(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the pay rates, the currency and the budget."""
    initial = model_to_dict(campaign) | model_to_dict(campaign.current_terms())
    form = forms.RatesForm(request.POST or None, initial=initial)
    if form.is_valid():
        terms = dict(form.cleaned_data)
        own = {name: terms.pop(name) for name in form.CAMPAIGN_FIELDS}
        try:
            with transaction.atomic():
                configuration.change(campaign, visitor(request), **own)
                configuration.change_terms(campaign, visitor(request), **terms)
            return _redirect_after_save(request, campaign, "step-rates")
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    warning = "New rates are for those who join from now on. Everyone else keeps their own."
    if campaign.state == Campaign.State.DRAFT and campaign.teams.exists():
        note = "Volunteers who have accepted a fee or a bonus keep it. Those who accepted with "
        note += "neither get the rates that the campaign opens with."
        return show_step(request, campaign, "step-rates", "form", form=form, note=note)
    return show_step(request, campaign, "step-rates", "form", form=form, once_open=warning)


@role_required(Role.Kind.COORDINATOR)
def targets(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the target hours, the shares to review, and the quotas."""
    groups = {f"{key}:{value}": label for (key, value), label in questions.labels(campaign).items()}
    initial = [quota | {"group": f"{quota['key']}:{quota['value']}"} for quota in campaign.quotas]
    form = forms.TargetsForm(request.POST or None, initial=model_to_dict(campaign))
    rows = forms.QuotaForms(request.POST or None, initial=initial, form_kwargs={"groups": groups})
    if form.is_valid() and rows.is_valid():
        limits = {row["group"]: row["speakers"] for row in forms.kept_rows(rows)}
        quotas = [
            dict(zip(("key", "value"), group.split(":", 1), strict=True), speakers=speakers)
            for group, speakers in limits.items()
        ]
        configuration.change(campaign, visitor(request), quotas=quotas, **form.cleaned_data)
        return _redirect_after_save(request, campaign, "step-targets")
    return show_step(request, campaign, "step-targets", "targets", form=form, rows=rows)


@role_required(Role.Kind.COORDINATOR)
def spoken_texts(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Upload or remove the audio of the instructions or the consent, read aloud."""
    holders = {"instructions": campaign, "consent": campaign.current_consent()}
    if request.method != "POST":
        return show_step(request, campaign, "spoken-texts", "spoken", holders=holders)
    form = forms.SpokenForm(request.POST, request.FILES)
    with reporting(request, "Saved."):
        if not form.is_valid():
            raise Refusal("invalid", "That file is empty.")
        holder, audio = holders[form.cleaned_data["text"]], form.cleaned_data["audio"]
        holder.spoken = store_spoken(audio.file) if audio else ""  # type: ignore[attr-defined]
        holder.save(update_fields=["spoken"])
    return redirect("spoken-texts", campaign.slug)


@role_required(Role.Kind.COORDINATOR)
def open_or_close(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show what the campaign lacks before it can open, and change its state on POST."""
    if request.method != "POST":
        unready = configuration.steps_before_opening(campaign)
        return show_step(request, campaign, "step-open", "open", unready=unready)
    with reporting(request), transaction.atomic():
        state = request.POST.get("state", "")
        configuration.set_state(campaign, visitor(request), state)
        if campaign.is_open:
            configuration.change(
                campaign, visitor(request), invite_only="invite_only" in request.POST
            )
        closed = state == Campaign.State.CLOSED
        return redirect("pay-closing" if closed else "campaign", campaign.slug)
    return redirect("step-open", campaign.slug)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def preview(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show the recorder's own screens, with a script that turns the pages and stores nothing."""
    entries = campaign.pool.filter(retired=False).select_related("stimulus").order_by("?")[:20]
    context = page_context(campaign)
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
