"""Whole addresses, for links that leave Batao in a chat or a sheet."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from collector.campaigns import invitations
from collector.campaigns.models import Invitation, Team


def absolute(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def working_link(request: HttpRequest, invitation: Invitation) -> str | None:
    if not invitations.is_open(invitation):
        return None
    return absolute(request, reverse("invitation", args=[invitations.key_of(invitation)]))


def invite_link(request: HttpRequest, team: Team) -> str:
    recorder = reverse("recorder", args=[team.campaign.slug])
    return absolute(request, f"{recorder}?invite={team.code}")
