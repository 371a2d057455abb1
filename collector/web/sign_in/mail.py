"""Resetting a password, on an installation that may have no mail server."""

from allauth.account.views import password_reset
from allauth.headless.internal.restkit.response import APIResponse
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from collector.campaigns.models import Campaign


def reset_password(request: HttpRequest) -> HttpResponse:
    return password_reset(request) if settings.SENDS_MAIL else whom_to_ask(request)


def whom_to_ask(request: HttpRequest, status: int = 200) -> HttpResponse:
    advice = _("We cannot send e-mail now. Ask the organisers, or the person who invited you.")
    if request.path_info.startswith("/api/"):
        return APIResponse(request, [{"code": "no_mail", "message": advice}], status=status)
    campaigns = Campaign.objects.filter(state=Campaign.State.OPEN, invite_only=False)
    contacts = sorted({campaign.current_consent().contact for campaign in campaigns} - {""})
    context = {"advice": advice, "contacts": contacts}
    return render(request, "sign_in/whom_to_ask.html", context, status=status)
