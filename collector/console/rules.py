"""Serves the Rules step: a campaign's thresholds, and the preview of a change to them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect

from collector.campaigns import rule_table
from collector.campaigns.models import Campaign, RuleChange
from collector.campaigns.rule_table import RULES
from collector.checks import rule_changes
from collector.console.campaign_settings import _redirect_after_save, settings_page, show_step
from collector.core.stale_forms import GuardedForm
from collector.core.views import reporting, visitor
from qc.rules import Rules


class RuleField(forms.FloatField):
    """A rule, in the unit that people read."""

    def __init__(self, rule: rule_table.Rule) -> None:
        least, most = sorted(map(rule.shown, (rule.least, rule.most)))
        super().__init__(label=rule.label, help_text=rule.hint, min_value=least, max_value=most)
        self.unit = rule.unit


RuleFields = type("RuleFields", (forms.Form,), {name: RuleField(r) for name, r in RULES.items()})


class RulesForm(GuardedForm, RuleFields):  # type: ignore[misc,valid-type]
    def __init__(self, data: QueryDict | None, campaign: Campaign) -> None:
        stored = rule_table.current(campaign)
        super().__init__(data, initial={n: RULES[n].shown(value) for n, value in stored.items()})

    def edited(self) -> dict[str, float]:
        """Return the stored values of the rules that were changed. The others are never rounded."""
        return {
            name: RULES[name].stored(value)
            for name, value in self.cleaned_data.items()
            if value != self.initial[name]
        }


@settings_page
def rules(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the thresholds. Once there are recordings, show a change's effect before it applies."""
    form = RulesForm(request.POST or None, campaign)
    if not form.is_valid():
        warning = "You will see what a change does to the recordings before it applies."
        return show_step(request, campaign, "step-rules", "form", form=form, once_open=warning)
    changes = rule_table.changes(campaign, form.edited())
    if changes and campaign.recordings.exists():
        change = rule_changes.propose(campaign, changes, visitor(request))
        return redirect("rule-change", campaign.slug, change.pk)
    rule_changes.change_rules(campaign, visitor(request), changes)
    return _redirect_after_save(request, campaign, "step-rules")


@settings_page
def rule_change(request: HttpRequest, campaign: Campaign, change_id: int) -> HttpResponse:
    """Show what a proposed change of rules would do, and confirm it on POST."""
    change = get_object_or_404(campaign.rule_changes, pk=change_id)
    effect = change.effect or {}
    shown = rule_changes.counts(effect)
    form = GuardedForm(request.POST if request.method == "POST" else None, watching=shown)
    if form.is_bound and (form.is_valid() or change.state != RuleChange.State.PREVIEWED):
        with reporting(request):
            if moved := rule_changes.confirm(change, visitor(request)):
                now = "; ".join(f"{label}: now {to}" for label, _, to in _moves(change, moved))
                news = "Nothing was applied, as the rules have changed since this was shown."
                messages.error(request, f"{news} {now}.")
        return redirect("rule-change", campaign.slug, change.pk)
    working = change.state in (RuleChange.State.PREVIEWING, RuleChange.State.APPLYING)
    earlier = rule_changes.counts(effect.get("confirmed", {}))
    context = {
        "form": form,
        "change": change,
        "moves": _moves(change, change.changes),
        "working": working,
        "counts": [(label, earlier.get(label), count) for label, count in shown.items()],
    }
    response = show_step(request, campaign, "step-rules", "rule_change", **context)
    if working:
        response["Refresh"] = "1"
    return response


def _moves(change: RuleChange, values: dict[str, Any]) -> list[tuple[str, str, str]]:
    before = Rules(**change.before)
    return [rule_table.describe(name, getattr(before, name), to) for name, to in values.items()]
