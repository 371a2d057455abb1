"""An account's first page, a new campaign, and a campaign's home page."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns import audit, capacity, questions
from collector.campaigns.access import campaigns_of, may_create_campaigns
from collector.campaigns.creation import create_campaign
from collector.campaigns.models import Campaign, Role
from collector.checks.deep import asking, doubting, groups
from collector.checks.waiting import stuck_checks
from collector.jobs import queue
from collector.payouts.summary import money_owed
from collector.web.console.campaign_forms import NewCampaignForm
from collector.web.guards import needs, staff_page, visitor
from collector.workflows.overview import overview

Kind = Role.Kind
# Without comparing voices, one person can be paid as many.
UNWRITTEN = {"text": "", "allows_voice_comparison": True}


@require_safe
@staff_page
def campaigns(request: HttpRequest) -> HttpResponse:
    user = visitor(request)
    running = campaigns_of(user, Kind.COORDINATOR).order_by("-pk")
    context = {
        "running": running,
        "reviewing": campaigns_of(user, Kind.REVIEWER).exclude(pk__in=running),
        "teams": user.teams.filter(campaign__in=campaigns_of(user, Kind.VOLUNTEER)).select_related(
            "campaign"
        ),
        "may_create": may_create_campaigns(user),
    }
    return render(request, "console/campaigns.html", context)


@staff_page
def new_campaign(request: HttpRequest) -> HttpResponse:
    user = visitor(request)
    if not may_create_campaigns(user):
        raise Http404
    form = NewCampaignForm(
        request.POST or None, initial={"language": "en", "language_name": "English"}
    )
    if not form.is_valid():
        return render(request, "console/new_campaign.html", {"form": form})
    with transaction.atomic():
        campaign = create_campaign(consent=UNWRITTEN, **form.cleaned_data)
        campaign.roles.create(user=user, kind=Kind.COORDINATOR)
        audit.record(campaign, user, audit.Kind.CAMPAIGN, "Created the campaign")
    return redirect("step-pool", campaign.slug)


@require_safe
@needs(Kind.COORDINATOR)
def home(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    labels = questions.labels(campaign)
    context = {
        "campaign": campaign,
        "now": overview(campaign),
        "deep": asking.backlog(campaign),
        "voice_groups": len(groups.open_groups(campaign)),
        "doubted": len(set(doubting.doubted(campaign))),
        "pay": money_owed(campaign),
        "spoken_for": capacity.spoken_for(campaign) if campaign.budget else None,
        "quotas": [(labels.get((q.key, q.value), q.value), q) for q in capacity.quotas(campaign)],
    }
    return render(request, "console/home.html", context)


@require_POST
@needs(Kind.COORDINATOR)
def retry_checks(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    retried = queue.retry(stuck_checks(campaign)) + queue.retry(asking.troubled(campaign))
    messages.success(request, f"Checking {retried} again.")
    return redirect("campaign", campaign.slug)
