"""Identifies payees, and signs the links to their own pay pages.

A payee is a speaker, or the volunteer of a team. Making a link needs no query, so a list can show
many.
"""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core import signing
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import base36_to_int, int_to_base36

from accounts import codes
from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Speaker, Team
from collector.campaigns.roles import speakers_of
from collector.core.refusals import Refusal
from collector.payouts import sign_ins
from collector.payouts.models import Revocation

Payee = Speaker | Team
# A person's id, or a team's negated: plain integers keep a whole campaign's sums quick.
Key = int

LINK_LIFETIME = timedelta(days=14)
EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def key_of(payee: Payee) -> Key:
    return payee.person_id if isinstance(payee, Speaker) else -payee.pk


def person(payee: Payee) -> Payee:
    """Return the speaker that a merged speaker was merged into, or else the payee itself."""
    return (payee.merged_into or payee) if isinstance(payee, Speaker) else payee


def refuse_if_imported(payee: Payee) -> None:
    if isinstance(payee, Speaker) and payee.imported_as:
        raise Refusal("imported", "Imported audio earns no pay.")


def columns(payee: Payee) -> dict[str, Any]:
    """Return the field that names this payee, to create or filter a `PayeeRow`."""
    return {"speaker" if isinstance(payee, Speaker) else "team": payee}


def find(campaign: Campaign, speaker: Any = None, team: Any = None) -> Payee | None:
    """Return the payee with this speaker's UUID or, if none is given, this team's id."""
    if speaker:
        return campaign.speakers.filter(uuid=speaker, imported_as=None).first()
    return campaign.teams.filter(pk=team).first()


def filter_by_keys(keys: Collection[Key]) -> Q:
    """Return a filter for the `PayeeRow`s of these payees."""
    speakers, teams = [key for key in keys if key > 0], [-key for key in keys if key < 0]
    return Q(speaker__in=[0, *speakers]) | Q(team__in=[0, *teams])


def pseudonym(payee: Payee) -> str:
    return payee.pseudonym if isinstance(payee, Speaker) else f"T{payee.pk:03d}"


def log(payee: Payee, user: User | None, summary: str) -> None:
    """Add an entry about this payee's pay to the campaign's log."""
    speaker = payee if isinstance(payee, Speaker) else None
    audit_log.record(payee.campaign, user, audit_log.Kind.PAYMENT, summary, speaker)


def claim_reference(payee: Payee) -> str | None:
    """Return what a speaker who has withdrawn quotes to the organiser. It opens nothing.

    Their name is gone and anyone can guess a pseudonym, so it ends in a keyed code.
    """
    if not (isinstance(payee, Speaker) and payee.withdrawn_at):
        return None
    digest = salted_hmac("claim reference", str(payee.uuid), algorithm="sha256").digest()
    code = "".join(codes.ALPHABET[byte % len(codes.ALPHABET)] for byte in digest[:8])
    return f"{payee.pseudonym}-{codes.grouped(code)}"


def is_held_by(payee: Payee, user: User | AnonymousUser | None) -> bool:
    """Return whether this user holds the speaker, or is the team's volunteer."""
    if not isinstance(user, User):
        return False
    if isinstance(payee, Speaker):
        return speakers_of(user).filter(pk=payee.pk).exists()
    return payee.volunteer_id == user.pk


def load(keys: Collection[Key]) -> dict[Key, Payee]:
    """Fetch payees by key. A speaker comes with only the fields that a list shows."""
    speakers = Speaker.objects.filter(pk__in=[0, *(key for key in keys if key > 0)])
    teams = Team.objects.filter(pk__in=[0, *(-key for key in keys if key < 0)])
    found: list[Payee] = [*speakers.only("name", "uuid", "merged_into"), *teams]
    return {it.pk if isinstance(it, Speaker) else -it.pk: it for it in found}


def pay_path(payee: Payee, fetched_by: HttpRequest | None = None) -> str:
    """Return a newly signed path to the payee's own page.

    One that is `fetched_by` the payee's own request works only while that sign-in holds them.
    """
    made = int_to_base36((timezone.now() - EPOCH) // TICK)
    # A team's link is its present volunteer's, and does not pass to the next.
    owner = f"s{payee.pk}" if isinstance(payee, Speaker) else f"t{payee.pk}-{payee.volunteer_id}"
    sign_in = f".{sign_ins.name_of(fetched_by)}" if fetched_by else ""
    return f"/pay/{_signer().sign(f'{owner}.{made}{sign_in}')}/"


def payee_for_token(token: str) -> Payee | None:
    """Return the payee of a link's token, unless it is altered, expired, revoked or signed out."""
    try:
        owner, ticks, *sign_in = _signer().unsign(token).split(".")
    except signing.BadSignature:
        return None
    made = EPOCH + base36_to_int(ticks) * TICK
    payee = _link_owner(owner, made)
    if payee is None or made < timezone.now() - LINK_LIFETIME:
        return None
    if sign_in and not is_held_by(payee, sign_ins.user_of(sign_in[0])):
        return None
    revoked = Revocation.objects.filter(at__gte=made, **columns(payee)).exists()
    return None if revoked else payee


@transaction.atomic
def revoke_links(payee: Payee, user: User) -> None:
    """Stop every link to the payee's page that has been made so far."""
    Revocation.objects.create(campaign=payee.campaign, **columns(payee))
    log(payee, user, f"Revoked the pay links of {pseudonym(payee)}.")


def _link_owner(owner: str, made: datetime) -> Payee | None:
    """Return the payee that a link names, if they existed when it was made.

    After a restore, the id in a link can have gone to someone who joined later.
    """
    pk, _, volunteer = owner[1:].partition("-")
    if owner[0] == "s":
        return Speaker.objects.select_related("campaign").filter(pk=pk, joined_at__lte=made).first()
    teams = Team.objects.select_related("campaign").exclude(volunteer__created_at__gt=made)
    team = teams.filter(pk=pk).first()
    return team if team and str(team.volunteer_id) == volunteer else None


def _signer() -> signing.Signer:
    return signing.Signer(salt="pay link", sep=".")
