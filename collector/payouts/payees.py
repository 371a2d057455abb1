"""A payee is a speaker, or the volunteer of a team."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q

from collector.campaigns.models import Campaign, Speaker, Team
from collector.refusals import Refusal

Payee = Speaker | Team
# A person's id, or a team's negated: plain integers keep a whole campaign's sums quick.
Key = int


def key_of(payee: Payee) -> Key:
    return payee.person_id if isinstance(payee, Speaker) else -payee.pk


def person(payee: Payee) -> Payee:
    return (payee.merged_into or payee) if isinstance(payee, Speaker) else payee


def refuse_if_imported(payee: Payee) -> None:
    if isinstance(payee, Speaker) and payee.imported_as:
        raise Refusal("imported", "Imported audio earns no pay.")


def columns(payee: Payee) -> dict[str, Any]:
    """For making or finding a `PayeeRow`."""
    return {"speaker" if isinstance(payee, Speaker) else "team": payee}


def find(campaign: Campaign, speaker: Any = None, team: Any = None) -> Payee | None:
    """By a speaker's UUID or a team's id."""
    if speaker:
        return campaign.speakers.filter(uuid=speaker, imported_as=None).first()
    return campaign.teams.filter(pk=team).first()


def among(keys: Collection[Key]) -> Q:
    speakers, teams = [key for key in keys if key > 0], [-key for key in keys if key < 0]
    return Q(speaker__in=[0, *speakers]) | Q(team__in=[0, *teams])


def pseudonym(payee: Payee) -> str:
    return payee.pseudonym if isinstance(payee, Speaker) else f"T{payee.pk:03d}"


def load(keys: Collection[Key]) -> dict[Key, Payee]:
    speakers = Speaker.objects.filter(pk__in=[0, *(key for key in keys if key > 0)])
    teams = Team.objects.filter(pk__in=[0, *(-key for key in keys if key < 0)])
    found: list[Payee] = [*speakers.only("name", "uuid", "merged_into"), *teams]
    return {it.pk if isinstance(it, Speaker) else -it.pk: it for it in found}
