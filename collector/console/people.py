"""Serves the page of teams, staff and invitations, and the page behind an invitation's link."""

import csv
from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.models import User
from collector.campaigns import audit_log, invitation_sheets, invitations, roles
from collector.campaigns.guards import role_required
from collector.campaigns.invitations import working_link
from collector.campaigns.models import Campaign, Invitation, Role
from collector.console import landing
from collector.core.paging import page_of
from collector.core.refusals import Refusal
from collector.core.spreadsheets import CSV_CONTENT_TYPE, text_cell
from collector.core.views import reporting, visitor
from collector.payouts.team_progress import with_counts

ROLES = list(reversed(Role.Kind.choices))

INVITATIONS_A_PAGE = 50


class InviteForm(forms.Form):
    name = forms.CharField(label="Name", max_length=120, widget=forms.TextInput({"dir": "auto"}))
    role = forms.ChoiceField(label="Role", choices=ROLES)
    email = forms.CharField(label="E-mail (optional)", required=False, widget=forms.EmailInput)
    phone = forms.CharField(label="Phone (optional)", required=False, widget=forms.TelInput)

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        super().__init__(data)
        if len(choices := campaign.languages.values_list("code", "name")) > 1:
            self.fields["languages"] = forms.MultipleChoiceField(
                label="A reviewer's languages",
                choices=choices,
                required=False,
                widget=forms.CheckboxSelectMultiple,
                help_text="With none ticked, all.",
            )


class SheetForm(forms.Form):
    sheet = forms.FileField(
        label="Sheet",
        help_text="CSV or xlsx, such as a Google Forms export. It needs a name column, and can "
        "have e-mail, phone, role and languages columns. Nobody is invited twice.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
    default_role = forms.ChoiceField(label="Where the sheet does not say, invite as", choices=ROLES)


@role_required(Role.Kind.COORDINATOR)
def people(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """List the teams, staff and invitations. On POST, invite one person or a sheet of them."""
    if request.method != "POST":
        return _render_people(request, campaign)
    if "default_role" in request.POST:
        return _invite_from_sheet(request, campaign)
    return _invite_one(request, campaign)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def remove_role(request: HttpRequest, campaign: Campaign, role_id: int) -> HttpResponse:
    role = get_object_or_404(campaign.roles, pk=role_id)
    with reporting(request, f"{role.user} is no longer a {role.kind}."):
        roles.remove(role, visitor(request))
    if roles.is_coordinator(visitor(request), campaign):
        return redirect("people", campaign.slug)
    return redirect("console")


@role_required(Role.Kind.COORDINATOR)
@require_POST
def set_languages(request: HttpRequest, campaign: Campaign, role_id: int) -> HttpResponse:
    role = get_object_or_404(campaign.roles, pk=role_id)
    with reporting(request, "Saved."):
        roles.set_languages(role, visitor(request), request.POST.getlist(f"languages-{role.pk}"))
    return redirect("people", campaign.slug)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def revoke_invitation(request: HttpRequest, campaign: Campaign, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(campaign.invitations, pk=invitation_id)
    with reporting(request, f"The link for {invitation.name} no longer works."):
        invitations.revoke(invitation, visitor(request))
    return redirect("people", campaign.slug)


@role_required(Role.Kind.COORDINATOR)
@require_POST
def renew_invitation(request: HttpRequest, campaign: Campaign, invitation_id: int) -> HttpResponse:
    """Give an invitation a new link."""
    invitation = get_object_or_404(campaign.invitations, pk=invitation_id)
    with reporting(request, f"{invitation.name} has a new link. Send it to them from below."):
        invitations.renew(invitation, visitor(request))
    return redirect("people", campaign.slug)


@role_required(Role.Kind.COORDINATOR)
def download_links(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Return the working invitation links as a CSV file, and log the download."""
    rows = [
        (each.name, each.kind, each.email, each.phone, link)
        for each in invitations.unaccepted(campaign).order_by("pk")
        if (link := working_link(request, each))
    ]
    summary = f"Downloaded the open invitation links ({len(rows)})."
    audit_log.record(campaign, visitor(request), audit_log.Kind.PEOPLE, summary)
    disposition = f'attachment; filename="{campaign.slug}-invitations.csv"'
    response = HttpResponse(
        "\ufeff", CSV_CONTENT_TYPE, headers={"Content-Disposition": disposition}
    )
    writer = csv.writer(response)
    writer.writerow(["name", "role", "email", "phone", "link"])
    writer.writerows(map(text_cell, row) for row in rows)
    return response


@never_cache
def invitation(request: HttpRequest, key: str) -> HttpResponse:
    """Show the invitation behind a link, and accept it on POST. Opening it changes nothing."""
    translation.activate("en")
    user = request.user
    account = user if isinstance(user, User) and not user.is_guest else None
    try:
        if request.method == "POST" and account:
            found = invitations.accept(key, account, request.POST.get("offer"))
        else:
            found = invitations.usable_invitation(key, account)
    except Refusal as refusal:
        if refusal.code == "offer_changed":
            messages.error(request, str(refusal))
            return redirect(request.path)
        context = {"why": refusal, "account": account}
        return render(request, "console/people/refused.html", context, status=refusal.status)
    if found.accepted_by_id:
        return _redirect_after_accepting(found)
    shown = {
        "invitation": found,
        "account": account,
        "terms": invitations.terms_offered(found, account),
        "currency": found.campaign.currency,
        "offer": invitations.offer(found, account),
        "no_room": invitations.NO_ROOM if invitations.lacks_room(found, account) else "",
    }
    return render(request, "console/people/invitation.html", shown)


def _invite_one(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    form = InviteForm(campaign, request.POST)
    if form.is_valid():
        try:
            person = invitations.validate_invitee(**form.cleaned_data)
            _invitation, is_new = invitations.invite(campaign, visitor(request), person)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            news = "is invited" if is_new else "was invited already"
            messages.success(request, f"{person.name} {news}. Send them their link from below.")
            return redirect("people", campaign.slug)
    return _render_people(request, campaign, invite_form=form)


def _invite_from_sheet(request: HttpRequest, campaign: Campaign) -> HttpResponse:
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
    return _render_people(request, campaign, sheet_form=form, outcome=outcome)


def _render_people(request: HttpRequest, campaign: Campaign, **shown: Any) -> HttpResponse:
    page = page_of(request, invitations.unaccepted(campaign), INVITATIONS_A_PAGE)
    volunteers = campaign.roles.filter(kind=Role.Kind.VOLUNTEER)
    role_ids: dict[int | None, int] = dict(volunteers.values_list("user", "pk"))
    teams = with_counts(campaign.teams.order_by("name", "pk"))
    staff = campaign.roles.exclude(kind=Role.Kind.VOLUNTEER).select_related("user")
    contacts = _contacts(campaign)
    context = {
        "campaign": campaign,
        "invite_form": InviteForm(campaign),
        "languages": list(campaign.languages.all()),
        "sheet_form": SheetForm(),
        "page": page,
        "invitations": [(each, working_link(request, each)) for each in page],
        "lifetime": invitations.LIFETIME,
        "staff": [
            (role, contacts[role.user_id]) for role in staff.order_by("kind", "user__name", "pk")
        ],
        "teams": [
            (team, role_ids.get(team.volunteer_id), contacts[team.volunteer_id]) for team in teams
        ],
    }
    return render(request, "console/people/people.html", context | shown)


def _contacts(campaign: Campaign) -> dict[int | None, list[str]]:
    """Return each person's addresses and phone numbers, from their account and invitations."""
    accepted = campaign.invitations.exclude(accepted_by=None).order_by("pk")
    rows: Any = accepted.values_list("accepted_by", "accepted_by__email", "email", "phone")
    found: dict[int | None, list[str]] = defaultdict(list)
    for user, *ways in [*campaign.roles.values_list("user", "user__email"), *rows]:
        found[user] = list(dict.fromkeys(filter(None, [*found[user], *ways])))
    return found


def _redirect_after_accepting(accepted: Invitation) -> HttpResponse:
    if team := roles.team_of(accepted):
        return redirect("team", accepted.campaign.slug, team.pk)
    if accepted.kind == Role.Kind.REVIEWER and accepted.accepted_by:
        return redirect(landing.for_reviewer(accepted.campaign, accepted.accepted_by).url)
    return redirect("campaign", accepted.campaign.slug)
