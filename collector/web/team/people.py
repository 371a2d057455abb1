"""The coordinator's page of teams, staff and invitations."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collector.campaigns import invitation_sheets, invitations, invitees, roles
from collector.campaigns.addresses import working_link
from collector.campaigns.models import Campaign, Role
from collector.recordings.team_progress import with_counts
from collector.refusals import Refusal
from collector.web.guards import needs, reporting, visitor
from collector.web.team.forms import InviteForm, SheetForm

INVITATIONS_A_PAGE = 50


@needs(Role.Kind.COORDINATOR)
def people(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if request.method != "POST":
        return _page(request, campaign)
    if "default_role" in request.POST:
        return _invite_many(request, campaign)
    return _invite_one(request, campaign)


@needs(Role.Kind.COORDINATOR)
@require_POST
def remove_role(request: HttpRequest, campaign: Campaign, role_id: int) -> HttpResponse:
    role = get_object_or_404(campaign.roles, pk=role_id)
    with reporting(request, f"{role.user} is no longer a {role.kind}."):
        roles.remove(role, visitor(request))
    if roles.coordinates(visitor(request), campaign):
        return redirect("people", campaign.slug)
    return redirect("console")


def _invite_one(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    form = InviteForm(request.POST)
    if form.is_valid():
        try:
            person = invitees.checked(**form.cleaned_data)
            _invitation, is_new = invitations.invite(campaign, visitor(request), person)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            news = "is invited" if is_new else "was invited already"
            messages.success(request, f"{person.name} {news}. Send them their link from below.")
            return redirect("people", campaign.slug)
    return _page(request, campaign, invite_form=form)


def _invite_many(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    form, outcome = SheetForm(request.POST, request.FILES), None
    if form.is_valid():
        sheet, role = form.cleaned_data["sheet"], form.cleaned_data["default_role"]
        try:
            outcome = invitation_sheets.invite_from_sheet(
                campaign, visitor(request), sheet.name, sheet, role
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    # Not a redirect: the report can be long, and sending the sheet again changes nothing.
    return _page(request, campaign, sheet_form=form, outcome=outcome)


def _page(request: HttpRequest, campaign: Campaign, **shown: Any) -> HttpResponse:
    pages = Paginator(invitations.unaccepted(campaign), INVITATIONS_A_PAGE)
    page = pages.get_page(request.GET.get("page"))
    volunteers = campaign.roles.filter(kind=Role.Kind.VOLUNTEER)
    role_ids: dict[int | None, int] = dict(volunteers.values_list("user", "pk"))
    teams = with_counts(campaign.teams.order_by("name", "pk"))
    staff = campaign.roles.exclude(kind=Role.Kind.VOLUNTEER).select_related("user")
    context = {
        "campaign": campaign,
        "invite_form": InviteForm(),
        "sheet_form": SheetForm(),
        "page": page,
        "invitations": [(each, working_link(request, each)) for each in page],
        "lifetime": invitations.LIFETIME,
        "staff": staff.order_by("kind", "user__name", "pk"),
        "teams": [(team, role_ids.get(team.volunteer_id)) for team in teams],
    }
    return render(request, "team/people.html", context | shown)
