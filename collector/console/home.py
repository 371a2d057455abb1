"""Serves the first-run page, the list of campaigns, and a campaign's home page and log.

The home page shows how the campaign stands, and what needs a coordinator's attention.
"""

from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts import first_coordinator
from collector.campaigns import capacity, coverage
from collector.campaigns.configuration import start_campaign
from collector.campaigns.guards import role_required
from collector.campaigns.models import AuditEntry, Campaign, Role
from collector.campaigns.roles import campaigns_of, may_create_campaigns
from collector.checks import scheduling, voice_groups
from collector.console import attention, landing, next_steps
from collector.console.forms import NewAccountForm, NewCampaignForm
from collector.console.progress import progress_of
from collector.core.paging import page_of
from collector.core.views import absolute_url, staff_page, visitor
from collector.payouts import payees
from collector.payouts.statements import money_owed
from collector.recognisers import track_records
from collector.recordings import speaker_flags


def setup(request: HttpRequest, key: str) -> HttpResponse:
    """Create the first coordinator, behind the one-time link that `batao serve` prints."""
    if not first_coordinator.key_is_valid(key):
        spent = {"heading": "This link no longer works", "text": "It can be used only once."}
        return render(request, "message.html", spent, status=404)
    form = NewAccountForm(request.POST or None)
    if form.is_valid() and (user := first_coordinator.create(key, **form.cleaned_data)):
        login(request, user)
        return redirect("console")
    return render(request, "console/setup.html", {"form": form})


@require_safe
@staff_page
def campaigns(request: HttpRequest) -> HttpResponse:
    """List the campaigns that the user runs or reviews, and their teams, present and past.

    A reviewer or a volunteer with one place of work goes straight there.
    """
    user = visitor(request)
    running = campaigns_of(user, Role.Kind.COORDINATOR).order_by("-pk")
    reviewing = campaigns_of(user, Role.Kind.REVIEWER).exclude(pk__in=running)
    teams = user.teams.select_related("campaign")
    work = [landing.for_reviewer(campaign, user) for campaign in reviewing]
    work += [landing.for_volunteer(team) for team in teams if not team.volunteer_removed]
    former = [(t.campaign, payees.pay_path(t, request)) for t in teams if t.volunteer_removed]
    former += [
        (staff.campaign, payees.pay_path(staff, request))
        for staff in user.staff_in.filter(tallies__rate__gt=0).distinct()
        if staff.campaign not in (*running, *reviewing)
    ]
    may_create = may_create_campaigns(user)
    if len(work) == 1 and not (may_create or former):
        return redirect(work[0].url)
    context = {"running": running, "work": work, "statements": former, "may_create": may_create}
    return render(request, "console/campaigns.html", context)


@staff_page
def new_campaign(request: HttpRequest) -> HttpResponse:
    """Create a campaign, with the user as its coordinator."""
    user = visitor(request)
    if not may_create_campaigns(user):
        raise Http404
    form = NewCampaignForm(request.POST or None, initial={"languages": "English"})
    if not form.is_valid():
        return render(request, "console/new_campaign.html", {"form": form})
    campaign = start_campaign(user, **form.cleaned_data)
    return redirect("step-basics", campaign.slug)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def home(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    budget = capacity.Budget(campaign)
    progress, is_draft = progress_of(campaign), campaign.state == Campaign.State.DRAFT
    context = {
        "campaign": campaign,
        "progress": progress,
        "next": next_steps.next_step(campaign, progress),
        "set_up": next_steps.set_up_steps(campaign) if is_draft else [],
        "has_begun": not is_draft or campaign.recordings.exists(),
        "link": absolute_url(request, reverse("recorder", args=[campaign.slug])),
        "now": attention.waiting(campaign),
        "deep": scheduling.backlog(campaign),
        "failing": track_records.failing(campaign),
        "voice_groups": len(voice_groups.open_groups(campaign)),
        "flagged_speakers": len(set(speaker_flags.flagged_speakers(campaign))),
        "pay": money_owed(campaign),
        "stuck": attention.stuck_checks(campaign),
        "doubtful_names": attention.doubtful_names(campaign),
        "budget": budget,
        "waiting_volunteers": attention.waiting_volunteers(budget),
        "committed_budget": budget.committed if campaign.budget else None,
    }
    # Rendered apart, so that the page can tell when no feature has anything to say.
    items = render_to_string("console/attention.html", context, request)
    return render(request, "console/home.html", context | {"attention": items.strip() and items})


@require_safe
@role_required(Role.Kind.COORDINATOR)
def coverage_summary(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Serve the part of the home page that says how full the quotas are."""
    return render(
        request, "console/coverage_summary.html", {"coverage": coverage.summary(campaign)}
    )


@require_safe
@role_required(Role.Kind.COORDINATOR)
def log(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the campaign's audit log, newest first, optionally of one kind."""
    entries, kind = campaign.audit.select_related("user").order_by("-pk"), request.GET.get("kind")
    if kind in AuditEntry.Kind.values:
        entries = entries.filter(kind=kind)
    page = page_of(request, entries, 100)
    context = {"campaign": campaign, "page": page, "kinds": AuditEntry.Kind.choices, "kind": kind}
    return render(request, "console/log.html", context)
