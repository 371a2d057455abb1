"""Signed links to a payee's own page. Making one needs no query, so a list can show many."""

from datetime import UTC, datetime, timedelta

from django.core import signing
from django.db import transaction
from django.utils import timezone
from django.utils.http import base36_to_int, int_to_base36

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Speaker, Team
from collector.payouts import payees
from collector.payouts.models import Revocation
from collector.payouts.payees import Payee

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
    revoked = Revocation.objects.filter(at__gte=made, **payees.columns(payee)).exists()
    return None if revoked else payee


@transaction.atomic
def revoke(payee: Payee, user: User) -> None:
    Revocation.objects.create(campaign=payee.campaign, **payees.columns(payee))
    summary = f"Revoked the pay links of {payees.pseudonym(payee)}."
    speaker = payee if isinstance(payee, Speaker) else None
    audit.record(payee.campaign, user, audit.Kind.PAYMENT, summary, speaker)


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
