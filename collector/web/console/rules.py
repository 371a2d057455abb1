"""Thresholds. Once there are recordings, a change shows its effect before it applies."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from collector.campaigns.models import Campaign, Role, RuleChange
from collector.web.console.campaign_forms import RulesForm
from collector.web.console.steps import saved, show_step
from collector.web.guards import needs, reporting, visitor
from collector.workflows import rule_changes, rule_proposals


@needs(Role.Kind.COORDINATOR)
def rules(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    current = asdict(campaign.rules)
    form = RulesForm(request.POST or None, initial=current)
    if not form.is_valid():
        warning = "You will see what a change does to the recordings before it applies."
        return show_step(request, campaign, "step-rules", "form", form=form, once_open=warning)
    changes = {name: value for name, value in form.cleaned_data.items() if value != current[name]}
    if changes and campaign.recordings.exists():
        change = rule_proposals.propose(campaign, changes, visitor(request))
        return redirect("rule-change", campaign.slug, change.pk)
    if changes:
        rule_changes.apply(campaign, changes, visitor(request))
    return saved(request, campaign, "step-rules")


@needs(Role.Kind.COORDINATOR)
def rule_change(request: HttpRequest, campaign: Campaign, change_id: int) -> HttpResponse:
    change = get_object_or_404(campaign.rule_changes, pk=change_id)
    if request.method == "POST":
        with reporting(request):
            rule_proposals.confirm(change, visitor(request))
        return redirect("rule-change", campaign.slug, change.pk)
    moves = [
        (RulesForm.base_fields[name].label, change.before.get(name), value)
        for name, value in change.changes.items()
    ]
    working = change.state in (RuleChange.State.PREVIEWING, RuleChange.State.APPLYING)
    credit_minutes = (change.effect or {}).get("credited_ms", 0) / 60_000
    context = {"change": change, "moves": moves, "working": working, "minutes": credit_minutes}
    response = show_step(request, campaign, "step-rules", "rule_change", **context)
    if working:
        response["Refresh"] = "1"
    return response
