"""A volunteer's page."""

import segno
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.codes import grouped
from collector.campaigns import roles
from collector.campaigns.addresses import invite_link
from collector.campaigns.models import Campaign, Role
from collector.payouts.links import pay_path
from collector.payouts.summary import earnings_of
from collector.recordings.team_progress import members_of, with_counts
from collector.web.guards import needs, visitor

SPEAKERS_A_PAGE = 100


@needs(Role.Kind.VOLUNTEER)
def team(request: HttpRequest, campaign: Campaign, team_id: int) -> HttpResponse:
    user = visitor(request)
    team = get_object_or_404(with_counts(roles.visible_teams(user, campaign)), pk=team_id)
    link = invite_link(request, team)
    members = Paginator(members_of(team, link), SPEAKERS_A_PAGE)
    context = {
        "campaign": campaign,
        "team": team,
        "link": link,
        "code": grouped(team.code),
        "qr": segno.make_qr(link, error="m").svg_data_uri(light="#fff", omitsize=True),
        "page": members.get_page(request.GET.get("page")),
        "earnings": earnings_of(team),
        # That page changes where the money goes, so only its owner is sent there from here.
        "pay_path": pay_path(team) if team.volunteer_id == user.pk else "",
        "coordinates": roles.coordinates(user, campaign),
    }
    return render(request, "team/team.html", context)
