"""What a coordinator does with the links of invitations."""

import csv

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from collector.campaigns import audit, invitations
from collector.campaigns.addresses import working_link
from collector.campaigns.models import Campaign, Role
from collector.payouts.bank_files import CSV, as_constant
from collector.web.guards import needs, reporting, visitor


@needs(Role.Kind.COORDINATOR)
@require_POST
def revoke(request: HttpRequest, campaign: Campaign, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(campaign.invitations, pk=invitation_id)
    with reporting(request, f"The link for {invitation.name} no longer works."):
        invitations.revoke(invitation, visitor(request))
    return redirect("people", campaign.slug)


@needs(Role.Kind.COORDINATOR)
@require_POST
def renew(request: HttpRequest, campaign: Campaign, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(campaign.invitations, pk=invitation_id)
    with reporting(request, f"{invitation.name} has a new link. Send it to them from below."):
        invitations.renew(invitation, visitor(request))
    return redirect("people", campaign.slug)


@needs(Role.Kind.COORDINATOR)
def download(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    rows = [
        (each.name, each.kind, each.email, each.phone, link)
        for each in invitations.unaccepted(campaign).order_by("pk")
        if (link := working_link(request, each))
    ]
    summary = f"Downloaded the open invitation links ({len(rows)})."
    audit.record(campaign, visitor(request), audit.Kind.PEOPLE, summary)
    disposition = f'attachment; filename="{campaign.slug}-invitations.csv"'
    response = HttpResponse("\ufeff", CSV, headers={"Content-Disposition": disposition})
    writer = csv.writer(response)
    writer.writerow(["name", "role", "email", "phone", "link"])
    writer.writerows(map(as_constant, row) for row in rows)
    return response
