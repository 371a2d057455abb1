from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collector.campaigns.models import Campaign, Role
from collector.checks.review.agreement import disagreements, per_reviewer
from collector.checks.review.reviewer import Reviewer
from collector.recordings.decisions import versions
from collector.web.guards import needs, visitor
from collector.web.review.choices import context_for


@require_safe
@needs(Role.Kind.COORDINATOR)
def agreement(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    page = Paginator(disagreements(campaign), 25).get_page(request.GET.get("page"))
    version = versions([opinion.decision.recording for opinion in page])
    context = context_for(Reviewer(campaign, visitor(request))) | {
        "reviewers": per_reviewer(campaign),
        "page": page,
        "disagreements": [
            (one.decision.recording, version[one.decision.recording_id], [one.decision, one])
            for one in page
        ],
    }
    return render(request, "review/agreement.html", context)
