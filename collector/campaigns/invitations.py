"""Makes, renews, revokes and accepts the links that give one person one role, once.

Nothing is mailed: the coordinator passes the links on, in a chat or a sheet. An invitee's details
are tidied and compared with earlier invitations, so that nobody is invited twice.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.codes import normalise
from accounts.models import User
from collector.campaigns import audit_log, capacity, roles
from collector.campaigns.languages import codes_of
from collector.campaigns.models import Campaign, Invitation, Role, Terms
from collector.core.refusals import Conflict, Gone, Refusal
from collector.core.views import absolute_url
from qc.files.text import one_line

PHONE = re.compile(r"\(?\+?[\d ()./\-–]+")
DECIMAL = re.compile(r"\d+\.\d{1,2}")
# Enough to tell numbers apart, with or without a country code or a leading zero.
COMPARED_DIGITS = 9
LIFETIME = timedelta(days=14)
KEY = re.compile(r"([0-9]{1,18})-[0-9a-f]{32}")
ASK_AGAIN = "Ask the coordinator for a new one."
NO_ROOM = (
    "The campaign's budget has no room for another volunteer. Ask the coordinator to raise it. "
    "Your link is still unused."
)


@dataclass(frozen=True)
class Invitee:
    """The validated details of a person to invite."""

    name: str
    kind: str
    email: str
    phone: str
    languages: list[str] = field(default_factory=list)  # As people name them. Only for a reviewer.


class InvitationIndex:
    """An index of earlier invitations, for looking up one person after another."""

    def __init__(self, invitations: list[Invitation]) -> None:
        self.by_contact: dict[tuple[str, str], Invitation] = {}
        self.by_name: dict[tuple[str, str], list[Invitation]] = {}
        for invitation in invitations:
            self.add(invitation)

    def add(self, invitation: Invitation) -> None:
        for contact in _contacts(invitation):
            self.by_contact[invitation.kind, contact] = invitation
        named = invitation.kind, invitation.name.casefold()
        self.by_name.setdefault(named, []).append(invitation)

    def find(self, person: Invitee) -> Invitation | None:
        """Return this person's invitation to the same role, if there is one.

        Namesakes are two people only if their contact details say so. A contact that was invited
        under another name is refused.
        """
        contacts = _contacts(person)
        for namesake in self.by_name.get((person.kind, person.name.casefold()), []):
            theirs = _contacts(namesake)
            if not contacts or not theirs or set(contacts) & set(theirs):
                return namesake
        for contact in contacts:
            if other := self.by_contact.get((person.kind, contact)):
                shared = "e-mail address" if contact == person.email else "phone number"
                message = f"{other.name} was invited with the same {shared}."
                raise Refusal("shared_contact", f"{message} For a second person, leave it out.")
        return None


def validate_invitee(
    name: str, role: str, email: str = "", phone: str = "", languages: Sequence[str] = ()
) -> Invitee:
    """Tidy a person's details, and refuse any that cannot be right."""
    name, kind = one_line(name), one_line(role).casefold().removesuffix("s")
    if not any(character.isalnum() for character in name):
        raise Refusal("invalid", "The name is missing.")
    if len(name) > 120:
        raise Refusal("invalid", "The name is longer than 120 characters.")
    if kind not in Role.Kind.values:
        role = one_line(role)[:40]
        raise Refusal("invalid", f"The role “{role}” is not volunteer, reviewer or coordinator.")
    own = list(languages) if kind == Role.Kind.REVIEWER else []
    return Invitee(name, kind, _clean_email(email), _clean_phone(phone), own)


@transaction.atomic
def invite(campaign: Campaign, by: User, person: Invitee) -> tuple[Invitation, bool]:
    """Return a working invitation for this person, and whether its link is new."""
    campaign.lock()
    if earlier := InvitationIndex(list(unaccepted(campaign))).find(person):
        earlier.languages = _codes(campaign, person) or earlier.languages
        earlier.save(update_fields=["languages"])
        return (earlier, False) if is_open(earlier) else (renew(earlier, by), True)
    invitation = build_invitation(campaign, by, person)
    invitation.save()
    _log(invitation, by, "Made")
    return invitation, True


def build_invitation(campaign: Campaign, by: User, person: Invitee) -> Invitation:
    """Return an unsaved invitation."""
    expires_at = timezone.now() + LIFETIME
    details = asdict(person) | {"languages": _codes(campaign, person)}
    return Invitation(campaign=campaign, invited_by=by, expires_at=expires_at, **details)


@transaction.atomic
def renew(invitation: Invitation, by: User) -> Invitation:
    """Give an invitation a new link and a full lifetime. The earlier link stops working."""
    _expire_in(invitation, LIFETIME)
    _log(invitation, by, "Renewed")
    return invitation


@transaction.atomic
def revoke(invitation: Invitation, by: User) -> None:
    """End an invitation's link.

    The row stays, so that uploading the same sheet again does not bring the link back.
    """
    _expire_in(invitation, timedelta(0))
    _log(invitation, by, "Revoked")


@transaction.atomic
def accept(key: str, user: User, shown: str | None = None) -> Invitation:
    """Give the user the role behind a link. Accepting it again changes nothing.

    `shown` is the `offer` that a volunteer read. If it has changed since, they are refused.
    """
    usable_invitation(key, user).campaign.lock()
    invitation = usable_invitation(key, user)  # Someone else may have taken it while we waited.
    if invitation.accepted_by_id:
        return invitation
    if roles.has_invited_role(user, invitation):
        message = f"You are a {invitation.kind} here already, so this link is still unused."
        raise Conflict("has_role", message)
    if shown is not None and shown != offer(invitation, user):
        raise Conflict("offer_changed", "The fees changed a moment ago. Read them, then accept.")
    invitation.accepted_by = user
    invitation.save(update_fields=["accepted_by"])
    if not user.name:
        user.name = invitation.name
        user.save(update_fields=["name"])
    with capacity.within_budget(invitation.campaign, NO_ROOM):
        roles.grant(user, invitation)
    _log(invitation, user, "Accepted")
    return invitation


def terms_offered(invitation: Invitation, user: User | None) -> Terms:
    """Return the terms that a volunteer would get: those of their earlier team, if they had one."""
    team = user and user.teams.filter(campaign=invitation.campaign).first()
    return team.terms if team else invitation.campaign.current_terms()


def offer(invitation: Invitation, user: User | None) -> str:
    """Return a text that changes whenever what a volunteer would earn does."""
    terms, currency = terms_offered(invitation, user), invitation.campaign.currency
    return f"{currency} {terms.volunteer_fee} {terms.team_bonus} {terms.team_size}"


def lacks_room(invitation: Invitation, user: User | None) -> bool:
    """Return whether accepting would start a team whose bonus does not fit the budget."""
    campaign = invitation.campaign
    if invitation.kind != Role.Kind.VOLUNTEER or (user and user.teams.filter(campaign=campaign)):
        return False
    return not capacity.Budget(campaign).fits_a_team()


def usable_invitation(key: str, user: User | None) -> Invitation:
    """Return the invitation behind a link, if it is open or this user has accepted it."""
    parts = KEY.fullmatch(key)
    found = Invitation.objects.select_related("campaign").filter(pk=parts[1] if parts else 0)
    invitation = found.first()
    if invitation is None or not constant_time_compare(key, key_of(invitation)):
        raise Gone("wrong_link", f"This link is incomplete, or it was revoked. {ASK_AGAIN}")
    if invitation.accepted_by_id is None:
        if not is_open(invitation):
            raise Gone("expired", f"This link has expired. {ASK_AGAIN}")
    elif user != invitation.accepted_by or not roles.has_invited_role(user, invitation):
        raise Gone("used", "This link has been used. If that was you, sign in.")
    return invitation


def unaccepted(campaign: Campaign) -> QuerySet[Invitation]:
    """Return the unaccepted invitations, newest link first, so that dead links come last."""
    return campaign.invitations.filter(accepted_by=None).order_by("-expires_at", "-pk")


def working_link(request: HttpRequest, invitation: Invitation) -> str | None:
    """Return an invitation's whole address, or None if it is no longer open."""
    if not is_open(invitation):
        return None
    return absolute_url(request, reverse("invitation", args=[key_of(invitation)]))


def key_of(invitation: Invitation) -> str:
    """Return the signed last part of an invitation's link."""
    # The expiry is signed, so revoking or renewing ends the earlier link for good.
    signed = f"{invitation.pk} {invitation.expires_at.timestamp():.6f}"
    digest = salted_hmac("invitation", signed, algorithm="sha256").hexdigest()
    return f"{invitation.pk}-{digest[:32]}"


def is_open(invitation: Invitation) -> bool:
    return invitation.accepted_by_id is None and invitation.expires_at > timezone.now()


def _codes(campaign: Campaign, person: Invitee) -> list[str]:
    """Return the languages to limit someone to: none, if the campaign has only one."""
    is_limited = person.languages and campaign.languages.count() > 1
    return codes_of(campaign, person.languages) if is_limited else []


def _expire_in(invitation: Invitation, time_left: timedelta) -> None:
    invitation.campaign.lock()
    invitation.expires_at = timezone.now() + time_left
    waiting = Invitation.objects.filter(pk=invitation.pk, accepted_by=None)
    if not waiting.update(expires_at=invitation.expires_at):
        raise Conflict("accepted", f"{invitation.name} has accepted already.")


def _log(invitation: Invitation, by: User, done: str) -> None:
    summary = f"{done} the invitation for {invitation.name} as a {invitation.kind}."
    audit_log.record(invitation.campaign, by, audit_log.Kind.PEOPLE, summary)


def _strip_invisible(text: str) -> str:
    """Remove format characters, such as the direction marks that a chat app adds."""
    return one_line("".join(c for c in text if unicodedata.category(c) != "Cf"))


def _clean_email(text: str) -> str:
    if email := _strip_invisible(text).lower():
        try:
            validate_email(email if len(email) <= 254 else "")
        except ValidationError:
            raise Refusal("invalid", f"“{email[:60]}” is not an e-mail address.") from None
    return email


def _clean_phone(text: str) -> str:
    phone = _strip_invisible(text).removeprefix("'")  # A spreadsheet's mark for text.
    fits = PHONE.fullmatch(phone) and len(phone) <= 40 and 6 <= len(normalise(phone)) <= 15
    if phone and (not fits or DECIMAL.fullmatch(phone) or phone.startswith("-")):
        advice = "If a spreadsheet changed it, format that column as text and type it again."
        raise Refusal("invalid", f"“{phone[:60]}” is not a phone number. {advice}")
    return phone


def _contacts(person: Invitee | Invitation) -> list[str]:
    """Return the e-mail address and the phone number's last digits, where they are given."""
    return [found for found in (person.email, normalise(person.phone)[-COMPARED_DIGITS:]) if found]
