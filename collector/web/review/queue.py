"""The queue's page. Its script does the rest through the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign, Role
from collector.checks.review.reviewer import Reviewer
from collector.recordings.decisions import REASONS
from collector.web.guards import needs, visitor
from collector.web.review.choices import context_for

REASON_KEYS = "1234567890l"


@require_safe
@ensure_csrf_cookie
@needs(Role.Kind.REVIEWER)
def queue(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    # Recordings of any other status are not waiting, so the queue would show none of them.
    if request.GET.get("status", "") not in ("", "held") and "recording" not in request.GET:
        return redirect(reverse("review-list", args=[campaign.slug], query=request.GET))
    reviewer = Reviewer(campaign, visitor(request))
    context = context_for(reviewer) | {
        "keyed_reasons": list(zip(REASON_KEYS, REASONS.items(), strict=True)),
        "has_own": bool(reviewer.barred),
    }
    return render(request, "review/queue.html", context)
