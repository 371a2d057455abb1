"""Serves the step that sets the quotas, one at a time or from a sheet."""

import hashlib
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from collector.campaigns import questions, quota_settings, quotas
from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.quotas import Tally
from collector.console.campaign_settings import settings_page, show_step
from collector.core.paging import page_of
from collector.core.refusals import Refusal
from collector.core.views import reporting, visitor

SALT = "quota sheet"


class CellForm(forms.Form):
    """A field for each thing that a cell can name. Its fields' names are a quota row's keys."""

    def __init__(self, campaign: Campaign, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        languages = list(campaign.languages.values_list("code", "name"))
        asked = {each["key"]: each["label"] for each in campaign.questions}
        for key, labels in questions.answer_labels(campaign).items():
            offered = next(each for each in campaign.questions if each["key"] == key)["choices"]
            self._offer(key, asked[key], [(it["value"], labels[it["value"]]) for it in offered])
        self._offer("gender", "Gender", Speaker.Gender.choices)
        if len(languages) > 1:
            self._offer("language", "Language", languages)
        band = forms.TextInput({"placeholder": "Any, or 18-30, or 60+"})
        self.fields.setdefault("age_band", forms.CharField(required=False, widget=band))

    def _offer(self, key: str, label: str, choices: list[Any]) -> None:
        field = forms.ChoiceField(label=label, required=False, choices=[("", "Any"), *choices])
        self.fields.setdefault(key, field)


class AmountForm(forms.Form):
    amount = forms.CharField(label="At most", widget=forms.TextInput({"inputmode": "decimal"}))
    unit = forms.ChoiceField(
        label="Counted in", choices=[("speakers", "Speakers"), ("hours", "Hours")]
    )


class SheetForm(forms.Form):
    sheet = forms.FileField(error_messages={"empty": "That file is empty."})


@settings_page
def edit(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the quotas; add, change or remove one; or replace them all from a sheet."""
    action = request.POST.get("action")
    typed = request.POST if action == "put" else None
    cell, amount = CellForm(campaign, typed, prefix="cell"), AmountForm(typed)
    upload = SheetForm(request.POST, request.FILES) if action == "upload" else SheetForm()
    done = redirect(request.get_full_path())
    try:
        if cell.is_valid() and amount.is_valid():
            row = cell.cleaned_data | {amount.cleaned_data["unit"]: amount.cleaned_data["amount"]}
            quota_settings.put_quota(campaign, visitor(request), row)
            messages.success(request, "Saved.")
            return done
        if upload.is_valid():
            sheet = upload.cleaned_data["sheet"]
            rows = quota_settings.read_quota_sheet(campaign, sheet.name, sheet)
            return _replace(request, campaign, rows, seen=_digest([]))
    except Refusal as refusal:
        (upload if upload.is_bound else amount).add_error(None, str(refusal).splitlines())
    if action in ("replace", "clear"):
        with reporting(request):
            rows = _unsigned(request.POST.get("rows", "")) if action == "replace" else []
            return _replace(request, campaign, rows, request.POST.get("seen", ""))
        return done
    if (pk := request.POST.get("remove", "")).isdecimal() and len(pk) < 19:
        quota_settings.remove_quota(campaign, visitor(request), int(pk))
        return done
    page, wording = page_of(request, quotas.in_force(campaign), 20), quotas.Wording(campaign)
    context = {
        "cell": cell,
        "amount": amount,
        "upload": upload,
        "page": page,
        "rows": [(it.pk, wording.of(it.cell), quota_settings.amount_of(it)) for it in page],
    }
    return show_step(request, campaign, "step-quotas", "quotas", **context)


def _replace(request: HttpRequest, campaign: Campaign, rows: list[Any], seen: str) -> HttpResponse:
    """Replace the quotas if they are those that were `seen`. Otherwise say what that would do."""
    now, change = _digest(quotas.in_force(campaign)), quota_settings.preview(campaign, rows)
    if change and seen != now:
        context = {
            "change": change,
            "sentences": quota_settings.describe(campaign, change),
            "rows": signing.dumps(rows, salt=SALT, compress=True),
            "seen": now,
            "is_stale": request.POST.get("action") == "replace",
        }
        return show_step(request, campaign, "step-quotas", "quota_change", **context)
    quota_settings.set_quotas(campaign, visitor(request), rows)
    counts: dict[str, Any] = {
        "added": change.added,
        "changed": change.changed,
        "removed": change.removed,
    }
    said = ", ".join(f"{len(cells):,} {verb}" for verb, cells in counts.items() if cells)
    messages.success(request, f"Quotas: {said}." if change else "Those are the quotas already.")
    return redirect("step-quotas", campaign.slug)


def _unsigned(text: str) -> list[Any]:
    try:
        return signing.loads(text, salt=SALT)
    except signing.BadSignature:
        raise Refusal("invalid", "Nothing was changed. Upload the sheet again.") from None


def _digest(tallies: list[Tally]) -> str:
    return hashlib.sha256(repr(tallies).encode()).hexdigest()
