"""Finds a team by its invite code, adds speakers to it, closes it and builds its invite link."""

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.codes import normalise
from collector.campaigns import capacity
from collector.campaigns.models import HAS_QUALIFIED, Campaign, Speaker, Team, new_team_code
from collector.core.limits import rates
from collector.core.refusals import Conflict, Refusal
from collector.core.views import absolute_url

NO_ROOM = gettext_lazy("That team has no room now. You can take part without a team code.")


def team_for(campaign: Campaign, invite: str, address: str) -> Team:
    """Return the team with this code. Wrong guesses are limited by the client's address."""
    team = rates.try_code(address, campaign.teams.filter(code=normalise(invite)).first)
    if team is None:
        message = _("That team code is not right. Check it with the person who invited you.")
        raise Refusal("wrong_invite", message)
    return team


def add_to_team(speaker: Speaker, team: Team) -> None:
    """Put a speaker in a team, unless they are in another or the budget has no room for the fee.

    Moving them is the coordinator's call, since fees follow.
    """
    person = Speaker.objects.filter(pk=speaker.person_id)
    with capacity.within_budget(speaker.campaign, str(NO_ROOM)):
        if not person.filter(team=None).update(team=team) and not person.filter(team=team).exists():
            message = _("You are in a team already. Ask the organiser to move you.")
            raise Conflict("has_team", message)


def close(team: Team) -> None:
    """End the invite link and the new fees of a team whose volunteer is removed.

    The team keeps its speakers. Call it under the campaign's lock.
    """
    qualified = team.speakers.filter(HAS_QUALIFIED, merged_into=None).values_list("pk", flat=True)
    team.kept_recruits += sorted(set(qualified) - team.campaign.kept_fees().keys())
    team.volunteer_removed, team.code = True, new_team_code()
    team.save(update_fields=["kept_recruits", "volunteer_removed", "code"])


def invite_link(request: HttpRequest, team: Team) -> str:
    recorder = reverse("recorder", args=[team.campaign.slug])
    return absolute_url(request, f"{recorder}?invite={team.code}")
