"""An account's first page, a new campaign, and a campaign's home page.

How a campaign stands, and what needs a coordinator's attention.

The page behind the one-time link that `batao serve` prints.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from django import forms
from django.contrib.auth import login
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts import first_coordinator
from accounts.models import User
from collector.campaigns import audit_log, capacity, questions
from collector.campaigns.configuration import create_campaign
from collector.campaigns.guards import needs
from collector.campaigns.models import Campaign, Role
from collector.campaigns.roles import campaigns_of, may_create_campaigns
from collector.checks import scheduling, voice_groups
from collector.checks.scheduling import stuck_checks
from collector.console.forms import NewCampaignForm
from collector.core.views import staff_page, visitor
from collector.payouts.statements import money_owed
from collector.recordings import speaker_flags
from collector.recordings.models import Recording

MS_AN_HOUR = 3_600_000
HELD_TOO_LONG = timedelta(days=2)
UNCHECKED_TOO_LONG = timedelta(minutes=5)
Status = Recording.Status


@dataclass(frozen=True)
class Overview:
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
    stuck: int
    stuck_because: list[str]


def overview(campaign: Campaign) -> Overview:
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
    hours, stuck = people.pop("credited") / MS_AN_HOUR, stuck_checks(campaign)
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
        stuck=stuck.count(),
        stuck_because=list(stuck.values_list("error", flat=True).distinct()[:3]),
        **people,
    )


def _target_met_on(campaign: Campaign, hours: float, this_week: float) -> date | None:
    if not this_week or hours >= campaign.target_hours:
        return None
    days_so_far = min(7, max(1, (timezone.now() - campaign.created_at).days))
    days = (campaign.target_hours - hours) / this_week * days_so_far
    return timezone.localdate() + timedelta(days=round(days)) if days < 3650 else None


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
        audit_log.record(campaign, user, audit_log.Kind.CAMPAIGN, "Created the campaign")
    return redirect("step-pool", campaign.slug)


@require_safe
@needs(Kind.COORDINATOR)
def home(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    labels = questions.labels(campaign)
    context = {
        "campaign": campaign,
        "now": overview(campaign),
        "deep": scheduling.backlog(campaign),
        "voice_groups": len(voice_groups.open_groups(campaign)),
        "doubted": len(set(speaker_flags.doubted(campaign))),
        "pay": money_owed(campaign),
        "spoken_for": capacity.spoken_for(campaign) if campaign.budget else None,
        "quotas": [(labels.get((q.key, q.value), q.value), q) for q in capacity.quotas(campaign)],
    }
    return render(request, "console/home.html", context)


class NewAccountForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=120)
    email = forms.EmailField(label="E-mail", max_length=254, help_text="You sign in with this.")
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[validate_password],
        help_text="At least 8 characters.",
    )

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        if User.objects.filter(email=email).exists():
            raise forms.ValidationError("An account already has this address.")
        return email


def setup(request: HttpRequest, key: str) -> HttpResponse:
    if not first_coordinator.key_is_valid(key):
        spent = {"heading": "This link no longer works", "text": "It can be used only once."}
        return render(request, "message.html", spent, status=404)
    form = NewAccountForm(request.POST or None)
    if form.is_valid() and (user := first_coordinator.create(key, **form.cleaned_data)):
        login(request, user)
        return redirect("console")
    return render(request, "console/setup.html", {"form": form})
