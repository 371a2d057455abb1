"""Serves the Sources page: where imported audio came from, its licence, and its removal."""

from collections import Counter, defaultdict
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.core.paging import page_of
from collector.core.refusals import Refusal
from collector.core.views import reporting, visitor
from collector.corpus import licences
from collector.ingest.relicensing import correct_licence
from collector.ingest.removal import remove_source
from collector.recordings.models import Recording, Source


@require_safe
@role_required(Role.Kind.COORDINATOR)
def sources(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    found = campaign.sources.order_by("-pk")
    if words := request.GET.get("words", "").replace("\0", "").strip()[:200]:
        named = Q(name__icontains=words) | Q(channel__icontains=words)
        found = found.filter(named | Q(media_id=words) | Q(address=words))
    page = page_of(request, found)
    context = {"campaign": campaign, "page": page, "words": words, "rows": _rows(list(page))}
    context["licences"] = licences.names(campaign)
    return render(request, "ingest/sources.html", context)


@require_POST
@role_required(Role.Kind.COORDINATOR)
def remove(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with reporting(request, "Removed. Releases that held it are being revised."):
        remove_source(_chosen_source(request, campaign), visitor(request))
    return redirect("sources", campaign.slug)


@require_POST
@role_required(Role.Kind.COORDINATOR)
def change_licence(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with reporting(request):
        source, name = _chosen_source(request, campaign), request.POST.get("licence", "")
        count = correct_licence(source, name, visitor(request), with_alike="alike" in request.POST)
        messages.success(request, f"Corrected the licence of {count:,} source{pluralize(count)}.")
    return redirect("sources", campaign.slug)


def _chosen_source(request: HttpRequest, campaign: Campaign) -> Source:
    pk = request.POST.get("source", "")[:18]
    if not (source := campaign.sources.filter(pk=pk if pk.isdecimal() else 0).first()):
        raise Refusal("invalid", "Choose a source.")
    return source


def _rows(shown: list[Source]) -> list[dict[str, Any]]:
    """Return each source with its count of recordings by status, and their total length."""
    states, ms = defaultdict(list), Counter[int]()
    counted = Recording.objects.filter(source__in=shown).values_list("source", "status")
    totals = counted.annotate(Count("pk"), ms=Sum("duration_ms", default=0)).order_by("status")
    for source, status, count, duration_ms in totals:
        states[source].append((status, count))
        ms[source] += duration_ms
    return [{"source": each, "states": states[each.pk], "ms": ms[each.pk]} for each in shown]
