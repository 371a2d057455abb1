"""The page behind an invitation's link. Only its button changes anything."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.views.decorators.cache import never_cache

from accounts.models import User
from collector.campaigns import invitations, roles
from collector.campaigns.models import Invitation
from collector.refusals import Refusal


@never_cache
def invitation(request: HttpRequest, key: str) -> HttpResponse:
    translation.activate("en")
    user = request.user
    account = user if isinstance(user, User) and not user.is_guest else None
    try:
        if request.method == "POST" and account:
            found = invitations.accept(key, account)
        else:
            found = invitations.usable(key, account)
    except Refusal as refusal:
        context = {"why": refusal, "account": account}
        return render(request, "team/refused.html", context, status=refusal.status)
    if found.accepted_by_id:
        return _way_in(found)
    terms, currency = found.campaign.current_terms(), found.campaign.currency
    shown = {"invitation": found, "account": account, "terms": terms, "currency": currency}
    return render(request, "team/invitation.html", shown)


def _way_in(accepted: Invitation) -> HttpResponse:
    if team := roles.team_of(accepted):
        return redirect("team", accepted.campaign.slug, team.pk)
    return redirect("console")
