"""A payee is a speaker, or the volunteer of a team.

Signed links to a payee's own page. Making one needs no query, so a list can show many.
"""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from django.core import signing
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.http import base36_to_int, int_to_base36

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Speaker, Team
from collector.core.refusals import Refusal
from collector.payouts.models import Revocation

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


LIFE = timedelta(days=14)
EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def pay_path(payee: Payee) -> str:
    made = int_to_base36((timezone.now() - EPOCH) // TICK)
    # A team's link is its present volunteer's, and does not pass to the next.
    whose = f"s{payee.pk}" if isinstance(payee, Speaker) else f"t{payee.pk}-{payee.volunteer_id}"
    return f"/pay/{_signer().sign(f'{whose}.{made}')}/"


def payee_for(token: str) -> Payee | None:
    try:
        whose, ticks = _signer().unsign(token).split(".")
    except signing.BadSignature:
        return None
    made = EPOCH + base36_to_int(ticks) * TICK
    payee = _find(whose, made)
    if payee is None or made < timezone.now() - LIFE:
        return None
    revoked = Revocation.objects.filter(at__gte=made, **columns(payee)).exists()
    return None if revoked else payee


@transaction.atomic
def revoke(payee: Payee, user: User) -> None:
    Revocation.objects.create(campaign=payee.campaign, **columns(payee))
    summary = f"Revoked the pay links of {pseudonym(payee)}."
    speaker = payee if isinstance(payee, Speaker) else None
    audit_log.record(payee.campaign, user, audit_log.Kind.PAYMENT, summary, speaker)


def _find(whose: str, made: datetime) -> Payee | None:
    """After a restore, the id in a link can have gone to someone who joined later."""
    pk, _, volunteer = whose[1:].partition("-")
    if whose[0] == "s":
        return Speaker.objects.select_related("campaign").filter(pk=pk, joined_at__lte=made).first()
    teams = Team.objects.select_related("campaign").exclude(volunteer__created_at__gt=made)
    team = teams.filter(pk=pk).first()
    return team if team and str(team.volunteer_id) == volunteer else None


def _signer() -> signing.Signer:
    return signing.Signer(salt="pay link", sep=".")
