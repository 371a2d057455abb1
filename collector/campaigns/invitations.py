"""Links that give one person one role, once. Nothing is mailed: the coordinator passes them on."""

import re
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from accounts.models import User
from collector.campaigns import audit, roles
from collector.campaigns.invitees import Invited, Invitee
from collector.campaigns.models import Campaign, Invitation
from collector.refusals import Conflict, Gone

LIFETIME = timedelta(days=14)
KEY = re.compile(r"([0-9]{1,18})-[0-9a-f]{32}")
ASK_AGAIN = "Ask the coordinator for a new one."


def key_of(invitation: Invitation) -> str:
    # The expiry is signed, so revoking or renewing ends the earlier link for good.
    signed = f"{invitation.pk} {invitation.expires_at.timestamp():.6f}"
    digest = salted_hmac("invitation", signed, algorithm="sha256").hexdigest()
    return f"{invitation.pk}-{digest[:32]}"


def is_open(invitation: Invitation) -> bool:
    return invitation.accepted_by_id is None and invitation.expires_at > timezone.now()


def unaccepted(campaign: Campaign) -> QuerySet[Invitation]:
    """The newest links first, so those that no longer work come last."""
    return campaign.invitations.filter(accepted_by=None).order_by("-expires_at", "-pk")


def draft(campaign: Campaign, by: User, person: Invitee) -> Invitation:
    expires_at = timezone.now() + LIFETIME
    return Invitation(campaign=campaign, invited_by=by, expires_at=expires_at, **asdict(person))


@transaction.atomic
def invite(campaign: Campaign, by: User, person: Invitee) -> tuple[Invitation, bool]:
    """Returns the person's working invitation, and whether its link is new."""
    campaign.lock()
    if earlier := Invited(list(unaccepted(campaign))).find(person):
        return (earlier, False) if is_open(earlier) else (renew(earlier, by), True)
    invitation = draft(campaign, by, person)
    invitation.save()
    _log(invitation, by, "Made")
    return invitation, True


@transaction.atomic
def revoke(invitation: Invitation, by: User) -> None:
    """The row stays, so that uploading the same sheet again does not bring the link back."""
    _expire_in(invitation, timedelta(0))
    _log(invitation, by, "Revoked")


@transaction.atomic
def renew(invitation: Invitation, by: User) -> Invitation:
    _expire_in(invitation, LIFETIME)
    _log(invitation, by, "Renewed")
    return invitation


def usable(key: str, user: User | None) -> Invitation:
    """The invitation behind a link, if it is open or this user has accepted it."""
    parts = KEY.fullmatch(key)
    found = Invitation.objects.select_related("campaign").filter(pk=parts[1] if parts else 0)
    invitation = found.first()
    if invitation is None or not constant_time_compare(key, key_of(invitation)):
        raise Gone("wrong_link", f"This link is incomplete, or it was revoked. {ASK_AGAIN}")
    if invitation.accepted_by_id is None:
        if not is_open(invitation):
            raise Gone("expired", f"This link has expired. {ASK_AGAIN}")
    elif user != invitation.accepted_by or not roles.holds(user, invitation):
        raise Gone("used", "This link has been used. If that was you, sign in.")
    return invitation


@transaction.atomic
def accept(key: str, user: User) -> Invitation:
    usable(key, user).campaign.lock()
    invitation = usable(key, user)  # Someone else may have taken it while we waited.
    if invitation.accepted_by_id:
        return invitation
    if roles.holds(user, invitation):
        message = f"You are a {invitation.kind} here already, so this link is still unused."
        raise Conflict("has_role", message)
    invitation.accepted_by = user
    invitation.save(update_fields=["accepted_by"])
    if not user.name:
        user.name = invitation.name
        user.save(update_fields=["name"])
    roles.grant(user, invitation)
    _log(invitation, user, "Accepted")
    return invitation


def _expire_in(invitation: Invitation, time_left: timedelta) -> None:
    invitation.campaign.lock()
    invitation.expires_at = timezone.now() + time_left
    waiting = Invitation.objects.filter(pk=invitation.pk, accepted_by=None)
    if not waiting.update(expires_at=invitation.expires_at):
        raise Conflict("accepted", f"{invitation.name} has accepted already.")


def _log(invitation: Invitation, by: User, done: str) -> None:
    summary = f"{done} the invitation for {invitation.name} as a {invitation.kind}."
    audit.record(invitation.campaign, by, audit.Kind.PEOPLE, summary)
