"""Adding a system to the Scores page, and taking one away."""

from pathlib import PurePosixPath

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from collector.campaigns.models import Campaign, Role
from collector.refusals import Gone, Refusal, TooLarge
from collector.transcripts.scoring import hearing, references, systems
from collector.transcripts.scoring.models import System
from collector.web.guards import needs, reporting, visitor
from stimuli.text import one_line

MAX_NAME = 200


def _typed(request: HttpRequest, field: str) -> str:
    if len(text := one_line(request.POST.get(field, ""))) > MAX_NAME:
        raise Refusal("invalid", f"A name has at most {MAX_NAME} characters.")
    return text


@needs(Role.Kind.COORDINATOR)
@require_POST
def add_file(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with reporting(request):
        if not (files := request.FILES.getlist("file")):
            raise Refusal("invalid", "Choose a file.")
        if (files[0].size or 0) > systems.MAX_BYTES:
            raise TooLarge("too_large", f"The file is over {systems.MAX_BYTES // 10**6} MB.")
        name = _typed(request, "name") or one_line(PurePosixPath(files[0].name or "").stem)
        kept, others = systems.add_file(campaign, visitor(request), name, files[0].read())
        messages.success(request, f"Added {name}. Recordings with text: {kept:,}.")
        if others:
            examples = ", ".join(each[:80] for each in others[:5])
            why = "name no recording that has been handed out for transcription"
            messages.error(request, f"Not kept: {len(others):,} ids that {why} ({examples}).")
    return redirect("scores", campaign.slug)


@needs(Role.Kind.COORDINATOR)
@require_POST
def add_model(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with reporting(request, "The model is scored once it has heard every recording."):
        gold_set = references.gold_named(campaign, _typed(request, "gold"))
        systems.add_model(campaign, visitor(request), _typed(request, "model"), gold_set)
    return redirect("scores", campaign.slug)


@needs(Role.Kind.COORDINATOR)
@require_POST
def change(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    added = {str(each.pk): each for each in campaign.systems.exclude(kind=System.Kind.DRAFT)}
    with reporting(request):
        if system := added.get(request.POST.get("remove", "")):
            systems.remove(system, visitor(request))
            messages.success(request, f"Removed {system.name}.")
        elif (system := added.get(request.POST.get("retry", ""))) and system.model:
            hearing.ask(system)
        else:
            raise Gone("deleted", "That system has been removed.")
    return redirect("scores", campaign.slug)
