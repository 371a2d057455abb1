"""Serves the Scores page, and adds and removes its systems."""

from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns import languages
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.core.refusals import Gone, Refusal
from collector.core.spreadsheets import CSV_CONTENT_TYPE
from collector.core.views import absolute_url, reporting, visitor
from collector.recordings.models import public_id
from collector.transcripts.gold_clips import Passage
from collector.transcripts.held_out import SHARES
from collector.transcripts.scoring import (
    error_counts,
    figures,
    outputs,
    references,
    reports,
    systems,
)
from collector.transcripts.scoring.models import Against, System
from collector.transcripts.scoring.references import Basis
from qc.files.text import one_line
from qc.scoring.normalisation import DEFAULT, NORMALISERS

CHOICES = ("against", "split", "gold", "normaliser", "language")  # Kept from one page to the next.


@role_required(Role.Kind.COORDINATOR)
def scores(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    asked = request.GET
    try:
        basis = _basis(campaign, asked)
    except Refusal as refusal:
        raise Http404 from refusal
    draft = error_counts.draft_system(campaign)
    added = list(campaign.systems.exclude(pk=draft.pk))
    ready = [each for each in added if each.version]
    # The form always sends "by", so then no ticks means the draft alone.
    ticked = [s for s in ready if "by" not in asked or str(s.pk) in asked.getlist("system")]
    report, is_counting = reports.current(basis, [draft, *ticked])
    groupings = figures.groupings(campaign)
    by = asked["by"] if asked.get("by") in groupings else figures.DURATION
    context = {
        "campaign": campaign,
        "gold_sets": campaign.gold_sets.order_by("name"),
        "basis": basis,
        "chosen": _chosen(asked),
        "texts": Against.choices,
        "splits": list(SHARES),
        "normalisers": NORMALISERS,
        "spoken": list(campaign.languages.all()),
        "models": systems.offered_models(campaign),
        "added": [(each, each.outputs.values("recording").distinct().count()) for each in added],
        "ready": ready,
        "ticked": ticked,
        "groupings": groupings,
        "by": by,
        "by_label": groupings[by],
        "is_counting": is_counting,
        "figures": report.figures,
    }
    if report.figures and report.figures["overall"]:
        context["groups"] = report.figures["by"].get(by, [])
        context["is_timed"] = any(each["real_time_factor"] for each in report.figures["systems"])
        context |= _worst_context(basis, report.figures, [draft, *ticked], asked.get("worst", ""))
    elif report.figures and not report.figures["references"]:
        context["why_none"] = references.why_none(basis)
    return render(request, "scores/page.html", context)


@role_required(Role.Kind.COORDINATOR)
@require_safe
def list_clips(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Return the chosen clips as a CSV file, in which another system's text can come back."""
    try:
        clips = references.passages(_basis(campaign, request.GET))
    except Refusal as refusal:
        raise Http404 from refusal
    disposition = f'attachment; filename="{campaign.slug}-clips.csv"'
    response = HttpResponse("", CSV_CONTENT_TYPE, headers={"Content-Disposition": disposition})
    recordings = absolute_url(request, f"/console/{campaign.slug}/recordings/")
    rows = (
        f"{name},{recordings}{public_id(clip.recording)}/audio,\r\n"
        for name, clip in outputs.ids_of(clips)
    )
    response.write("id,listen,text\r\n" + "".join(rows))
    return response


@role_required(Role.Kind.COORDINATOR)
@require_POST
def add_file(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with reporting(request):
        if not (files := request.FILES.getlist("file")):
            raise Refusal("invalid", "Choose a file.")
        file = PurePosixPath(one_line(files[0].name or ""))
        name = _typed_name(request, "name") or file.stem
        kept, others = systems.add_file(
            campaign, visitor(request), name, systems.read(files[0]), file.name
        )
        messages.success(request, f"Added {name}. Recordings with text: {kept:,}.")
        if others:
            examples = ", ".join(each[:80] for each in others[:5])
            why = "name no recording that has or will have text to score against"
            messages.error(request, f"Not kept: {len(others):,} ids that {why} ({examples}).")
    return _back(request, campaign)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def add_model(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with reporting(request, "The model is scored once it has heard every clip."):
        basis = _basis(campaign, request.POST)
        systems.add_model(basis, visitor(request), _typed_name(request, "model"))
    return _back(request, campaign)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def change_system(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Remove a system, or run a model again."""
    added = {str(each.pk): each for each in campaign.systems.exclude(kind=System.Kind.DRAFT)}
    with reporting(request):
        if system := added.get(request.POST.get("remove", "")):
            systems.remove(system, visitor(request))
            messages.success(request, f"Removed {system.name}.")
        elif (system := added.get(request.POST.get("retry", ""))) and system.model:
            systems.queue_transcription(system)
        else:
            raise Gone("deleted", "That system has been removed.")
    return _back(request, campaign)


def _basis(campaign: Campaign, asked: QueryDict) -> Basis:
    """Return what a form chose to score on. Refuse what no form offers."""
    against, split = asked.get("against") or Against.VERIFIED, asked.get("split", "")
    normaliser = asked.get("normaliser") or DEFAULT
    if against not in Against.values or split not in ("", *SHARES) or normaliser not in NORMALISERS:
        raise Refusal("invalid", "Choose the text, the split and the normaliser from the lists.")
    gold_set = references.gold_set_named(campaign, one_line(asked.get("gold", "")))
    language = languages.code_of(campaign, asked.get("language", ""))
    return Basis(campaign, against, split, gold_set, normaliser, language)


def _chosen(asked: QueryDict) -> dict[str, Any]:
    return {key: asked[key] for key in CHOICES if asked.get(key)}


def _back(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Return to the page, with the choices that it had."""
    page, query = reverse("scores", args=[campaign.slug]), urlencode(_chosen(request.POST))
    return redirect(f"{page}?{query}" if query else page)


def _worst_context(
    basis: Basis, counted: dict[str, Any], compared: list[System], asked: str
) -> dict[str, Any]:
    """Return the context for the worst clips of the system asked for, or of the last one."""
    worst = {each["name"]: each["worst"] for each in counted["systems"]}
    scored = [each for each in compared if each.name in worst]
    system = next((each for each in scored if str(each.pk) == asked), scored[-1])
    return {
        "scored": scored,
        "worst_of": system,
        "worst": error_counts.marked_clips(
            system, basis, list(map(Passage._make, worst[system.name]))
        ),
    }


def _typed_name(request: HttpRequest, field: str) -> str:
    """Return a posted name on one line. Refuse one that is too long."""
    if len(text := one_line(request.POST.get(field, ""))) > systems.MAX_NAME:
        raise Refusal("invalid", f"A name has at most {systems.MAX_NAME} characters.")
    return text
