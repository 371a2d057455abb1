"""Serves the Checks page: the deep checks' progress, and the speakers to review."""

from django.contrib import messages
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role, Speaker
from collector.checks import scheduling, voice_groups
from collector.checks.scheduling import stuck_fast_checks
from collector.core.paging import page_of
from collector.core.views import reporting, visitor
from collector.jobs import queue
from collector.recordings import speaker_flags

FLAGGED_SHOWN = 50


@require_safe
@role_required(Role.Kind.COORDINATOR)
def checks(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show the backlog, the groups of matching voices and the speakers with flagged speech."""
    found = voice_groups.open_groups(campaign)
    if wanted := request.GET.get("speaker"):
        found = [group for group in found if wanted in map(str, group.people)]
    page = page_of(request, found, 10)
    flagged = sorted(set(speaker_flags.flagged_speakers(campaign)))
    reasons = speaker_flags.explain_flags(campaign, flagged[:FLAGGED_SHOWN])
    context = {
        "campaign": campaign,
        "deep": scheduling.backlog(campaign),
        "page": page,
        "groups": voice_groups.with_members(list(page)),
        "flagged": [(Speaker(pk=pk), sentences) for pk, sentences in reasons.items()],
        "flagged_count": len(flagged),
        "matrix": _gender_matrix(campaign),
        "consent": campaign.current_consent(),
    }
    return render(request, "checks/checks.html", context)


@require_POST
@role_required(Role.Kind.COORDINATOR)
def run_again(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Repeat the deep checks on every recording."""
    with reporting(request, "Every recording will be checked again."):
        scheduling.request_recheck(campaign, visitor(request))
    return redirect("checks", campaign.slug)


@require_POST
@role_required(Role.Kind.COORDINATOR)
def retry_checks(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Retry the fast and deep checks that are stuck."""
    retried = queue.retry(stuck_fast_checks(campaign)) + queue.retry(
        scheduling.stuck_deep_checks(campaign)
    )
    messages.success(request, f"Checking {retried} again.")
    return redirect("campaign", campaign.slug)


def _gender_matrix(campaign: Campaign) -> dict[str, tuple[int, int]]:
    """Count the takes estimated as female and as male, by the gender that speakers gave."""
    rows = campaign.speaker_checks.values_list("speaker__gender")
    sums = rows.annotate(Sum("heard_female"), Sum("heard_male"))
    counted = {said: (female, male) for said, female, male in sums}
    return {said: counted.get(said, (0, 0)) for said in ("female", "male")}
