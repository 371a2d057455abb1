"""Serves the first-run page, the list of campaigns, and a campaign's home page and log.

The home page shows how the campaign stands, and what needs a coordinator's attention.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from django.contrib.auth import login
from django.db import transaction
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts import first_coordinator
from collector.campaigns import audit_log, capacity, questions
from collector.campaigns.configuration import create_campaign
from collector.campaigns.guards import role_required
from collector.campaigns.models import AuditEntry, Campaign, Role
from collector.campaigns.roles import campaigns_of, may_create_campaigns
from collector.checks import scheduling, voice_groups
from collector.console import attention
from collector.console.forms import NewAccountForm, NewCampaignForm
from collector.core.paging import page_of
from collector.core.views import staff_page, visitor
from collector.payouts import payees
from collector.payouts.statements import money_owed
from collector.recognisers import track_records
from collector.recordings import speaker_flags
from collector.recordings.models import Recording

MS_AN_HOUR = 3_600_000
HELD_TOO_LONG = timedelta(days=2)
UNCHECKED_TOO_LONG = timedelta(minutes=5)
Status = Recording.Status

# Without comparing voices, one person can be paid as many.
INITIAL_CONSENT = {"text": "", "allows_voice_comparison": True}


@dataclass(frozen=True)
class Overview:
    """The figures on a campaign's home page."""

    hours: float
    hours_this_week: float
    target_met_on: date | None
    speakers: int
    qualified: int
    qualified_this_week: int
    ran_out: int
    reported: int
    held: int
    held_for_days: int
    unchecked: int


def overview(campaign: Campaign) -> Overview:
    """Count a campaign's hours and speakers, and the things that need attention."""
    now = timezone.now()
    week_ago = now - timedelta(days=7)
    people = campaign.speakers.filter(
        merged_into=None, withdrawn_at=None, imported_as=None
    ).aggregate(
        credited=Sum("credited_ms", default=0),
        speakers=Count("pk"),
        qualified=Count("qualified_at"),
        qualified_this_week=Count("pk", filter=Q(qualified_at__gte=week_ago)),
        ran_out=Count("ran_out_at", filter=Q(qualified_at=None)),
    )
    takes = campaign.recordings
    recent = takes.filter(status=Status.ACCEPTED, received_at__gte=week_ago)
    this_week = recent.aggregate(ms=Sum("credited_ms", default=0))["ms"] / MS_AN_HOUR
    hours = people.pop("credited") / MS_AN_HOUR
    return Overview(
        hours=hours,
        hours_this_week=this_week,
        target_met_on=_target_met_on(campaign, hours, this_week),
        reported=campaign.pool.filter(reported__gt=0, retired=False).count(),
        held=takes.filter(status=Status.HELD).count(),
        held_for_days=takes.filter(
            status=Status.HELD, source=None, received_at__lt=now - HELD_TOO_LONG
        ).count(),
        unchecked=takes.filter(
            status=Status.PENDING, source=None, received_at__lt=now - UNCHECKED_TOO_LONG
        ).count(),
        **people,
    )


def _target_met_on(campaign: Campaign, hours: float, this_week: float) -> date | None:
    """Estimate when the target will be met, at this week's pace.

    Return None if it is met already, or would take ten years or more.
    """
    if not this_week or hours >= campaign.target_hours:
        return None
    days_so_far = min(7, max(1, (timezone.now() - campaign.created_at).days))
    days = (campaign.target_hours - hours) / this_week * days_so_far
    return timezone.localdate() + timedelta(days=round(days)) if days < 3650 else None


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
    """List the campaigns that the user runs or reviews, and their teams, present and past."""
    user = visitor(request)
    running = campaigns_of(user, Role.Kind.COORDINATOR).order_by("-pk")
    context = {
        "running": running,
        "reviewing": campaigns_of(user, Role.Kind.REVIEWER).exclude(pk__in=running),
        "teams": user.teams.filter(volunteer_removed=False).select_related("campaign"),
        "statements": [
            (team.campaign, payees.pay_path(team, request))
            for team in user.teams.filter(volunteer_removed=True).select_related("campaign")
        ],
        "may_create": may_create_campaigns(user),
    }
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
    with transaction.atomic():
        given = form.cleaned_data
        campaign = create_campaign(
            given["slug"], given["name"], INITIAL_CONSENT, given["languages"]
        )
        campaign.roles.create(user=user, kind=Role.Kind.COORDINATOR)
        audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, "Created the campaign")
    return redirect("step-pool", campaign.slug)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def home(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    labels, budget = questions.labels(campaign), capacity.Budget(campaign)
    context = {
        "campaign": campaign,
        "now": overview(campaign),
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
        "quotas": [(labels.get((q.key, q.value), q.value), q) for q in capacity.quotas(campaign)],
    }
    # Rendered apart, so that the page can tell when no feature has anything to say.
    items = render_to_string("console/attention.html", context, request)
    return render(request, "console/home.html", context | {"attention": items.strip() and items})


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
