"""Grants and removes roles, and says which speakers, campaigns and teams a user may reach."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log, languages, teams
from collector.campaigns.models import Access, Campaign, Invitation, Role, Speaker, Team
from collector.core.refusals import Conflict, Refusal

Kind = Role.Kind


def speakers_of(user: User | int, *, to_send: bool = False) -> QuerySet[Speaker]:
    """Return the speakers that a user may act as or, with `to_send`, send a waiting take for."""
    access = Access.objects.filter(user=user)
    if not to_send:
        access = access.filter(sends_only=False)
    return Speaker.objects.filter(Q(user=user) | Q(pk__in=access.values("speaker")))


def campaigns_of(user: User, kind: str) -> QuerySet[Campaign]:
    """Return the campaigns where the user holds this role. A coordinator holds every role."""
    if user.is_superuser:
        return Campaign.objects.all()
    roles = user.roles.filter(kind__in=[kind, Kind.COORDINATOR])
    return Campaign.objects.filter(pk__in=roles.values("campaign"))


def may_create_campaigns(user: User) -> bool:
    return user.is_superuser or user.roles.filter(kind=Kind.COORDINATOR).exists()


def is_coordinator(user: User, campaign: Campaign) -> bool:
    return campaigns_of(user, Kind.COORDINATOR).filter(pk=campaign.pk).exists()


def languages_of(user: User, campaign: Campaign) -> list[str]:
    """Return the codes that a reviewer is limited to, or none if they work in every language."""
    roles = campaign.roles.filter(user=user, kind=Kind.REVIEWER)
    codes = roles.values_list("languages", flat=True).first()
    return codes if codes and not is_coordinator(user, campaign) else []


@transaction.atomic
def set_languages(role: Role, by: User, named: Iterable[str]) -> None:
    """Limit a reviewer to these languages, or with none let them work in all."""
    campaign = role.campaign
    campaign.lock()
    if role.kind != Kind.REVIEWER:
        raise Refusal("invalid", "Only a reviewer is limited to languages.")
    codes = languages.codes_of(campaign, named)
    if Role.objects.filter(pk=role.pk).exclude(languages=codes).update(languages=codes):
        own = languages.listed(campaign.languages.filter(code__in=codes))
        summary = f"{role.user} now works in {own or 'every language'}."
        audit_log.record(campaign, by, audit_log.Kind.PEOPLE, summary)
    role.languages = codes


def visible_teams(user: User, campaign: Campaign) -> QuerySet[Team]:
    """Return every team for a coordinator, their own for a volunteer, and otherwise none."""
    if is_coordinator(user, campaign):
        return campaign.teams.all()
    if campaign.roles.filter(user=user, kind=Kind.VOLUNTEER).exists():
        return campaign.teams.filter(volunteer=user)
    return campaign.teams.none()


def has_invited_role(user: User | None, invitation: Invitation) -> bool:
    """Return whether the user has the role that this invitation gives."""
    return invitation.campaign.roles.filter(user=user, kind=invitation.kind).exists()


def grant(user: User, invitation: Invitation) -> None:
    """Give the user an invitation's role, and a team if they are a volunteer.

    A volunteer who comes back gets their earlier team, with its terms, and the fees for those who
    qualified in it meanwhile.
    """
    campaign = invitation.campaign
    campaign.roles.create(user=user, kind=invitation.kind, languages=invitation.languages)
    if invitation.kind != Kind.VOLUNTEER:
        return
    if not campaign.teams.filter(volunteer=user).update(volunteer_removed=False):
        campaign.teams.create(volunteer=user, name=invitation.name, terms=campaign.current_terms())


def team_of(accepted: Invitation) -> Team | None:
    """Return the team of the volunteer who accepted this invitation, if any."""
    if accepted.kind != Kind.VOLUNTEER:
        return None
    return accepted.campaign.teams.filter(volunteer=accepted.accepted_by).first()


@transaction.atomic
def remove(role: Role, by: User) -> None:
    """Remove a role, and end the links through which its holder could return or recruit."""
    campaign = role.campaign
    campaign.lock()
    if not Role.objects.filter(pk=role.pk).delete()[0]:
        return
    summary = f"Removed {role.user} as a {role.kind}."
    if role.kind == Kind.COORDINATOR:
        _require_another_coordinator(campaign, by)
        if revoked := _revoke_links_to_audio(campaign):
            summary += f" Open reviewer and coordinator invitations revoked: {revoked}."
    if role.kind == Kind.VOLUNTEER:
        for team in campaign.teams.filter(volunteer=role.user):
            teams.close(team)
    audit_log.record(campaign, by, audit_log.Kind.PEOPLE, summary)


def _require_another_coordinator(campaign: Campaign, by: User) -> None:
    others = campaign.roles.filter(kind=Kind.COORDINATOR, user__is_active=True)
    if not by.is_superuser and not others.exists():
        message = "A campaign needs a coordinator. Invite another before removing this one."
        raise Conflict("last_coordinator", message)


def _revoke_links_to_audio(campaign: Campaign) -> int:
    """Revoke the open reviewer and coordinator invitations, and return how many there were.

    A coordinator sees every open link, and could come back through one.
    """
    now = timezone.now()
    links = campaign.invitations.filter(accepted_by=None, expires_at__gt=now)
    return links.exclude(kind=Kind.VOLUNTEER).update(expires_at=now)
