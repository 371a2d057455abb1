"""Held recordings: listen, then accept or reject."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.models import Campaign, Role
from collector.checks.waiting import stuck_checks
from collector.recordings import decisions
from collector.recordings.models import Recording
from collector.recordings.playback import audio_response
from collector.refusals import Refusal
from collector.web.guards import needs, visitor


@require_safe
@needs(Role.Kind.REVIEWER)
def held(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    recordings = (
        campaign.recordings.filter(status=Recording.Status.HELD)
        .select_related("speaker", "stimulus")
        .prefetch_related("flags")
        .order_by("received_at")
    )
    stuck = stuck_checks(campaign)
    context = {
        "campaign": campaign,
        "page": Paginator(recordings, 25).get_page(request.GET.get("page")),
        "reasons": decisions.REASONS,
        "stuck": stuck.count(),
        "stuck_because": stuck.values_list("error", flat=True).distinct()[:3],
    }
    return render(request, "review/held.html", context)


@require_POST
@needs(Role.Kind.REVIEWER)
def decide(request: HttpRequest, campaign: Campaign, uuid: UUID) -> HttpResponse:
    recording = get_object_or_404(campaign.recordings, uuid=uuid)
    verdict, reason = request.POST.get("verdict", ""), request.POST.get("reason", "")
    try:
        decisions.decide(campaign, [recording], visitor(request), verdict, reason)
        messages.success(request, f"Recording {verdict}ed.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("review", campaign.slug)


@require_safe
@needs(Role.Kind.REVIEWER)
def audio(request: HttpRequest, campaign: Campaign, uuid: UUID) -> HttpResponseBase:
    # The working copy: every browser plays it, and it has none of the original's tags.
    recording = get_object_or_404(campaign.recordings.exclude(duration_ms=None), uuid=uuid)
    return audio_response(request, recording.working_name, "audio/wav")
