"""Whose fee a speaker is: one volunteer's, once, whatever moves and merges follow."""

from collections import defaultdict
from typing import NamedTuple

from collector.campaigns.models import Campaign
from collector.payouts.models import Claim, Cover


class Claims(NamedTuple):
    teams: dict[int, int]  # For each person, the first team whose payment was for them.
    covered: list[tuple[int, int, int]]  # Merged at that time: who, into whom, and the team.


def claims_in(campaign: Campaign, survivors: dict[int, int]) -> Claims:
    # A claim outlasts a failed payment, which is owed again to the same volunteer.
    claims = Claim.objects.filter(payment__campaign=campaign).order_by("-pk")
    teams: dict[int, int] = {}
    for team, speakers in claims.values_list("payment__team", "speakers"):
        teams.update({survivors.get(speaker, speaker): team for speaker in speakers})
    covers = Cover.objects.filter(payment__campaign=campaign, payment__team__isnull=False)
    covered = [
        (survivors.get(speaker, speaker), survivors.get(survivor, survivor), team)
        for speaker, survivor, team in covers.order_by("-pk").values_list(
            "speaker", "survivor", "payment__team"
        )
    ]
    return Claims(teams, covered)


def recruits(team_of_qualified: dict[int, int | None], claims: Claims) -> dict[int, list[int]]:
    # If an unmerge took away the speech that a fee was paid for, the claim follows the speech.
    claimed = {
        person: team for person, former, team in claims.covered if former not in team_of_qualified
    } | claims.teams
    found = defaultdict(list)
    for person, own_team in team_of_qualified.items():
        if team := claimed.get(person, own_team):
            found[team].append(person)
    return dict(found)
