"""Serves the review pages: the queue, the list, agreement between reviewers, and audio."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.core.paging import page_of
from collector.core.refusals import Outage, Refusal
from collector.core.views import reporting, visitor
from collector.recordings.decisions import REASONS, TAGS, versions
from collector.recordings.models import Recording
from collector.recordings.playback import working_copy_response
from collector.review import cases, verdicts
from collector.review.agreement import disagreements, per_reviewer
from collector.review.filters import MOST_LISTED, Filter
from collector.review.reviewer import Reviewer
from qc.flags import ON_RECORDINGS, REJECT_REASONS

REASON_KEYS = "1234567890lm"


@require_safe
@ensure_csrf_cookie
@role_required(Role.Kind.REVIEWER)
def queue(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show the queue's page. Its script does the rest through the API."""
    # Recordings of any other status are not waiting, so the queue would show none of them.
    if request.GET.get("status", "") not in ("", "held") and "recording" not in request.GET:
        return redirect(reverse("review-list", args=[campaign.slug], query=request.GET))
    reviewer = Reviewer(campaign, visitor(request))
    context = _base_context(reviewer) | {
        "keyed_reasons": list(zip(REASON_KEYS, REASONS.items(), strict=True)),
        "likely_reasons": REJECT_REASONS,
        "has_own": bool(reviewer.barred),
    }
    return render(request, "review/queue.html", context)


@require_safe
@role_required(Role.Kind.REVIEWER)
def recordings(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the recordings that pass a filter, so that many can be decided at once."""
    reviewer = Reviewer(campaign, visitor(request))
    context = _base_context(reviewer) | _just_decided(request, campaign)
    try:
        matching = cases.matching_ids(reviewer, Filter.parse(request.GET))
    except Refusal as refusal:
        return render(request, "review/list.html", context | {"problem": refusal}, status=400)
    page = page_of(request, matching)
    rows = cases.rows(cases.load(list(page)))
    context |= {"page": page, "rows": rows, "cut_short": page.paginator.count == MOST_LISTED}
    return render(request, "review/list.html", context)


@require_POST
@role_required(Role.Kind.REVIEWER)
def decide(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Decide recordings from the list or the disagreements, or undo that. Then go back there."""
    form, reviewer = request.POST, Reviewer(campaign, visitor(request))
    chosen, verdict = form.getlist("recording"), form.get("verdict", "")
    which = f"{len(chosen)} recording{pluralize(len(chosen))}"
    with reporting(request):
        seen = _parse_versions(chosen)
        if "undo" in form:
            verdicts.undo_decisions(reviewer, seen)
            messages.success(request, f"Undid the decision on {which}.")
        else:
            tags = [tag for tag in form.getlist("tag") if tag]
            outcomes = verdicts.decide(reviewer, seen, verdict, form.get("reason", ""), tags)
            request.session[f"decided:{campaign.pk}"] = {
                "news": f"{which} {verdict}ed.",
                "recordings": [f"{each['id']}:{each['version']}" for each in outcomes],
            }
    page = "review-agreement" if "settling" in form else "review-list"
    return redirect(reverse(page, args=[campaign.slug], query=request.GET))


@require_safe
@role_required(Role.Kind.COORDINATOR)
def agreement(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = page_of(request, disagreements(campaign), 25)
    version = versions([opinion.decision.recording for opinion in page])
    context = _base_context(Reviewer(campaign, visitor(request))) | {
        "reviewers": per_reviewer(campaign),
        "page": page,
        "disagreements": [
            (one.decision.recording, version[one.decision.recording_id], [one.decision, one])
            for one in page
        ],
    }
    return render(request, "review/agreement.html", context | _just_decided(request, campaign))


@require_safe
@role_required(Role.Kind.REVIEWER)
def audio(request: HttpRequest, campaign: Campaign, uuid: UUID) -> HttpResponseBase:
    recording = get_object_or_404(Reviewer(campaign, visitor(request)).audible(), uuid=uuid)
    try:
        return working_copy_response(request, recording)
    except Outage as outage:
        return HttpResponse(str(outage), "text/plain", status=outage.status)


def _base_context(reviewer: Reviewer) -> dict[str, Any]:
    """Return the context that every review page needs."""
    return {
        "campaign": reviewer.campaign,
        "coordinates": reviewer.coordinates,
        "reasons": REASONS,
        "tags": TAGS,
        "flags": ON_RECORDINGS,
        "languages": [
            it
            for it in reviewer.campaign.languages.all()
            if it.code in (reviewer.languages or [it.code])
        ],
        "statuses": Recording.Status.values,
    }


def _just_decided(request: HttpRequest, campaign: Campaign) -> dict[str, Any]:
    """Return the context that reports the last form's verdict once, with a way to undo it."""
    return {"decided": request.session.pop(f"decided:{campaign.pk}", None)}


def _parse_versions(chosen: list[str]) -> dict[UUID, int]:
    """Turn the form's "uuid:version" values into a mapping."""
    try:
        return {UUID(uuid): int(version) for uuid, version in (one.split(":") for one in chosen)}
    except ValueError:
        raise Refusal("invalid", "The form was damaged. Load the page again.") from None
