"""Identifies payees, and signs the links to their own pay pages.

A payee is a speaker, the volunteer of a team, or a member of staff. Making a link needs no query,
so a list can show many.
"""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core import signing
from django.db import transaction
from django.db.models import BigIntegerField, F, Q
from django.db.models.functions import Coalesce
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
from collector.payouts.models import PayeeRow, Revocation, StaffMember

Payee = Speaker | Team | StaffMember
# A person's id, a team's negated, or a staff member's taken from STAFF. Plain integers keep a whole
# campaign's sums quick.
Key = int
STAFF = -(2**40)
# For queries: the key of a `PayeeRow`, before any merge.
KEY = Coalesce("speaker", -F("team"), STAFF - F("staff"), output_field=BigIntegerField())

LINK_LIFETIME = timedelta(days=14)
EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def key_of(payee: Payee) -> Key:
    if isinstance(payee, Speaker):
        return payee.person_id
    return -payee.pk if isinstance(payee, Team) else STAFF - payee.pk


def key_of_row(row: PayeeRow) -> Key:
    """Return what `KEY` does, for a row that is already loaded."""
    return row.speaker_id or (STAFF - row.staff_id if row.staff_id else -(row.team_id or 0))


def ids_of(key: Key) -> dict[str, int]:
    """Return the field that names the payee with this key, to create a `PayeeRow`."""
    if key > 0:
        return {"speaker_id": key}
    return {"team_id": -key} if key > STAFF else {"staff_id": STAFF - key}


def kind_of(payee: Payee) -> str:
    return {Speaker: "speaker", Team: "volunteer", StaffMember: "staff"}[type(payee)]


def person(payee: Payee) -> Payee:
    """Return the speaker that a merged speaker was merged into, or else the payee itself."""
    return (payee.merged_into or payee) if isinstance(payee, Speaker) else payee


def refuse_if_imported(payee: Payee) -> None:
    if isinstance(payee, Speaker) and payee.imported_as:
        raise Refusal("imported", "Imported audio earns no pay.")


def columns(payee: Payee) -> dict[str, Any]:
    """Return the field that names this payee, to create or filter a `PayeeRow`."""
    return {{Speaker: "speaker", Team: "team", StaffMember: "staff"}[type(payee)]: payee}


def find(
    campaign: Campaign, speaker: Any = None, team: Any = None, staff: Any = None
) -> Payee | None:
    """Return the payee with this speaker's UUID, or else this team's or staff member's id."""
    if speaker:
        return campaign.speakers.filter(uuid=speaker, imported_as=None).first()
    return campaign.teams.filter(pk=team).first() or campaign.staff.filter(pk=staff).first()


def filter_by_keys(keys: Collection[Key]) -> Q:
    """Return a filter for the `PayeeRow`s of these payees."""
    speakers, teams, staff = _ids_by_kind(keys)
    return Q(speaker__in=speakers) | Q(team__in=teams) | Q(staff__in=staff)


def pseudonym(payee: Payee) -> str:
    if isinstance(payee, Speaker):
        return payee.pseudonym
    return f"T{payee.pk:03d}" if isinstance(payee, Team) else payee.name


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
    """Return whether this user holds the speaker, or is the volunteer or member of staff."""
    if not isinstance(user, User):
        return False
    if isinstance(payee, Speaker):
        return speakers_of(user).filter(pk=payee.pk).exists()
    return user.pk == (payee.volunteer_id if isinstance(payee, Team) else payee.user_id)


def load(keys: Collection[Key]) -> dict[Key, Payee]:
    """Fetch payees by key. A speaker comes with only the fields that a list shows."""
    speakers, teams, staff = _ids_by_kind(keys)
    found: list[Payee] = [
        *Speaker.objects.filter(pk__in=speakers).only("name", "uuid", "merged_into"),
        *Team.objects.filter(pk__in=teams),
        *StaffMember.objects.filter(pk__in=staff).select_related("user"),
    ]
    return {it.pk if isinstance(it, Speaker) else key_of(it): it for it in found}


def pay_path(payee: Payee, fetched_by: HttpRequest | None = None) -> str:
    """Return a newly signed path to the payee's own page.

    One that is `fetched_by` the payee's own request works only while that sign-in holds them.
    """
    made = int_to_base36((timezone.now() - EPOCH) // TICK)
    # A team's link is its present volunteer's, and does not pass to the next.
    if isinstance(payee, Team):
        owner = f"t{payee.pk}-{payee.volunteer_id}"
    else:
        owner = f"{'s' if isinstance(payee, Speaker) else 'w'}{payee.pk}"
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


def _ids_by_kind(keys: Collection[Key]) -> tuple[list[int], list[int], list[int]]:
    """Return the ids of the speakers, teams and staff. Each has a 0, so that every query runs."""
    return (
        [0, *(key for key in keys if key > 0)],
        [0, *(-key for key in keys if STAFF < key < 0)],
        [0, *(STAFF - key for key in keys if key < STAFF)],
    )


def _link_owner(owner: str, made: datetime) -> Payee | None:
    """Return the payee that a link names, if they existed when it was made.

    After a restore, the id in a link can have gone to someone who joined later.
    """
    pk, _, volunteer = owner[1:].partition("-")
    if owner[0] != "t":
        people = (Speaker if owner[0] == "s" else StaffMember).objects.select_related("campaign")
        return people.filter(pk=pk, joined_at__lte=made).first()
    teams = Team.objects.select_related("campaign").exclude(volunteer__created_at__gt=made)
    team = teams.filter(pk=pk).first()
    return team if team and str(team.volunteer_id) == volunteer else None


def _signer() -> signing.Signer:
    return signing.Signer(salt="pay link", sep=".")
