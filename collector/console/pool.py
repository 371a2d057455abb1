"""Serves the pages that search a campaign's pool, and correct, limit or retire its stimuli."""

import json
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns import corrections, mix, pool
from collector.campaigns.audiences import Audiences, CampaignScope
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, PoolEntry, Role
from collector.console.forms import LimitsForm
from collector.core.paging import page_of
from collector.core.views import reporting, visitor
from stimuli.lists import MAX_LENGTH

# Each view's label, filter and order.
VIEWS = {
    "fewest": ("Fewest recordings", Q(retired=False), "recorded"),
    "most": ("Most recordings", Q(retired=False), "-recorded"),
    "skipped": ("Most skipped", Q(retired=False, skipped__gt=0), "-skipped"),
    "reported": ("Reported", Q(retired=False, reported__gt=0), "-reported"),
    "retired": ("Retired", Q(retired=True, replaced_by=None), "pk"),
}


class WordingForm(forms.Form):
    text = forms.CharField(
        label="Wording", max_length=MAX_LENGTH, widget=forms.Textarea({"rows": 3, "dir": "auto"})
    )


@require_safe
@role_required(Role.Kind.COORDINATOR)
def browse(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    asked = {name: request.GET.get(name, "")[:200] for name in ("words", "kind", "language")}
    view = request.GET.get("view", "")
    view = view if view in VIEWS else "fewest"
    _label, wanted, order = VIEWS[view]
    audiences = Audiences(campaign)
    found = _matching(campaign.pool.filter(wanted), audiences, **asked)
    page = page_of(request, found.order_by(order, "pk").prefetch_related("stimulus"), 48)
    context = {
        "campaign": campaign,
        "page": page,
        "entries": zip(page, audiences.in_words(page), strict=True),
        "views": {name: label for name, (label, *_) in VIEWS.items()},
        "view": view,
        "asked": asked,
        "kinds": mix.NAMES,
        "languages": list(campaign.languages.all()),
    }
    return render(request, "console/pool.html", context)


@role_required(Role.Kind.COORDINATOR)
def detail(request: HttpRequest, campaign: Campaign, entry_id: int) -> HttpResponse:
    """Show one stimulus. A POST changes its wording, its audio or its limits."""
    entry = get_object_or_404(campaign.pool.select_related("stimulus"), pk=entry_id)
    if entry.replaced_by_id:
        return redirect("stimulus", campaign.slug, entry.replaced_by_id)
    action, user = request.POST.get("action"), visitor(request)
    wording = WordingForm(
        request.POST if action == "correct" else None, initial={"text": entry.stimulus.text}
    )
    limits = LimitsForm(campaign, request.POST if action == "limit" else None)
    if entry.language:  # A limit to another language would leave it for nobody.
        limits.fields.pop("language", None)
    if wording.is_valid() or limits.is_valid() or action in ("audio", "no audio"):
        with reporting(request, "Saved."):
            if action == "correct":
                corrections.correct(entry, user, wording.cleaned_data["text"])
            elif action == "limit":
                groups = CampaignScope(campaign, **limits.options()).picture_groups("", {})
                pool.set_limits(campaign, user, campaign.pool.filter(pk=entry.pk), groups)
            else:
                audio: Any = request.FILES.get("audio") if action == "audio" else None
                corrections.set_audio(entry, user, audio)
        return redirect(request.path)
    context = {
        "campaign": campaign,
        "entry": entry,
        "meant_for": Audiences(campaign).in_words([entry], most=200)[0],
        "wording": wording,
        "why_fixed": corrections.is_in_each_language(entry) and corrections.IN_EACH_LANGUAGE,
        "limits": limits,
        "earlier": entry.replaced.select_related("stimulus").order_by("-pk"),
    }
    return render(request, "console/stimulus.html", context)


@require_POST
@role_required(Role.Kind.COORDINATOR)
def retire(request: HttpRequest, campaign: Campaign, entry_id: int) -> HttpResponse:
    """Retire a stimulus from the pool, or restore it."""
    retired = "restore" not in request.POST
    entry = get_object_or_404(campaign.pool, pk=entry_id)
    with reporting(request, "Retired. Its recordings stay." if retired else "Restored."):
        pool.set_retired(campaign, visitor(request), campaign.pool.filter(pk=entry.pk), retired)
    return redirect(f"{reverse('pool', args=[campaign.slug])}?{request.GET.urlencode()}")


def _matching(
    entries: QuerySet[PoolEntry], audiences: Audiences, words: str, kind: str, language: str
) -> QuerySet[PoolEntry]:
    for word in words.replace("\0", "").split()[:5]:
        # SQLite holds the captions as JSON text, in which other scripts are escaped.
        spellings = {word, json.dumps(word)[1:-1]}
        fields = [("captions", it) for it in spellings]
        fields += [(name, word) for name in ("name", "text", "category")]
        tests = ((f"stimulus__{name}__icontains", it) for name, it in fields)
        entries = entries.filter(Q(*tests, _connector=Q.OR))
    if kind in mix.NAMES.values():
        entries = entries.filter(kind=kind)
    if language := language.replace("\0", ""):
        entries = entries.filter(audiences.open_to({"language": language}))
    return entries
