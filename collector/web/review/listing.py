"""Filter recordings, and decide many at once."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.models import Campaign, Role
from collector.checks.review import listing, verdicts
from collector.checks.review.filters import MOST, Filter
from collector.checks.review.reviewer import Reviewer
from collector.refusals import Refusal
from collector.web.guards import needs, reporting, visitor
from collector.web.review.choices import context_for


@require_safe
@needs(Role.Kind.REVIEWER)
def recordings(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    reviewer = Reviewer(campaign, visitor(request))
    context = context_for(reviewer)
    try:
        wanted = Filter.read(request.GET)
    except Refusal as refusal:
        return render(request, "review/list.html", context | {"problem": refusal}, status=400)
    page = Paginator(listing.matching(reviewer, wanted), 50).get_page(request.GET.get("page"))
    rows = listing.rows(listing.load(list(page)))
    context |= {"page": page, "rows": rows, "cut_short": page.paginator.count == MOST}
    return render(request, "review/list.html", context)


@require_POST
@needs(Role.Kind.REVIEWER)
def decide(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """For the list and the disagreements. It returns to the page, with the same filter."""
    form = request.POST
    chosen, verdict = form.getlist("recording"), form.get("verdict", "")
    with reporting(request, f"{len(chosen)} recording{pluralize(len(chosen))} {verdict}ed."):
        reviewer = Reviewer(campaign, visitor(request))
        tags = [tag for tag in form.getlist("tag") if tag]
        verdicts.decide(reviewer, _seen(chosen), verdict, form.get("reason", ""), tags)
    page = "review-agreement" if "settling" in form else "review-list"
    return redirect(reverse(page, args=[campaign.slug], query=request.GET))


def _seen(chosen: list[str]) -> dict[UUID, int]:
    try:
        return {UUID(uuid): int(version) for uuid, version in (one.split(":") for one in chosen)}
    except ValueError:
        raise Refusal("invalid", "The form was damaged. Load the page again.") from None
