"""Adapts allauth's accounts to guests, tokens and installations that send no mail."""

import logging
from typing import Any
from urllib.parse import urlencode

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.headless.internal.restkit.response import APIResponse
from django.conf import settings
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts import tokens
from accounts.guests import GUEST_KEY, phone_guest
from accounts.models import User
from collector.campaigns.models import Campaign
from collector.core.views import visitor
from collector.recorder.sign_in import adoption, phones


def no_mail_response(request: HttpRequest, status: int = 200) -> HttpResponse:
    """Say that mail cannot be sent and whom to ask instead, as a page or as an API error."""
    advice = gettext(
        "We cannot send e-mail now. Ask the organisers, or the person who invited you."
    )
    if request.path_info.startswith("/api/"):
        return APIResponse(request, [{"code": "no_mail", "message": advice}], status=status)
    campaigns = Campaign.objects.filter(state=Campaign.State.OPEN, invite_only=False)
    contacts = sorted({campaign.current_consent().contact for campaign in campaigns} - {""})
    context = {"advice": advice, "contacts": contacts}
    return render(request, "sign_in/no_mail.html", context, status=status)


log = logging.getLogger(__name__)


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": _("The e-mail address or the password is not right."),
        "email_taken": _("This address already has an account. Sign in instead."),
        "too_many_login_attempts": _("Too many wrong tries. Try again later."),
        "unknown_email": _("No account with a password has this address."),
    }

    def login(self, request: HttpRequest, user: User) -> None:
        """Sign the user in, and remember the browser's guest."""
        guest = phone_guest(request)
        super().login(request, user)
        if guest:
            request.session[GUEST_KEY] = guest.pk

    def get_login_redirect_url(self, request: HttpRequest) -> str:
        """Where a sign-in names no page to go back to, send staff to their work."""
        user = visitor(request)
        if user.is_superuser or user.roles.exists() or user.teams.exists():
            return reverse("console")
        return super().get_login_redirect_url(request)

    def post_login(self, request: HttpRequest, user: User, **details: Any) -> HttpResponse:
        """Send someone whose browser has a guest's speakers to the page that asks who they are."""
        response = super().post_login(request, user, **details)
        guest = phone_guest(request)
        if guest and "Location" in response and adoption.offers(guest, user):
            response["Location"] = f"{reverse('adopt')}?{urlencode({'next': response['Location']})}"
        return response

    def logout(self, request: HttpRequest) -> None:
        """Sign the account out. Guests on the same phone stay."""
        guest = phones.before_sign_out(request)
        tokens.revoke_for_session(request)
        super().logout(request)
        if guest:
            login(request, guest)

    def is_reauthentication_required(self, **action: Any) -> bool:
        # A Google or Facebook account has no password to ask for, and allauth would turn it away.
        can_be_asked = bool(self.get_reauthentication_methods(self.request.user))
        return can_be_asked and super().is_reauthentication_required(**action)

    def is_safe_url(self, url: str) -> bool:
        # allauth would also allow any port of any allowed host, the visitor's localhost included.
        host, secure = self.request.get_host(), self.request.is_secure()
        return url_has_allowed_host_and_scheme(url, host, require_https=secure)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        if not settings.SENDS_MAIL:
            raise ImmediateHttpResponse(no_mail_response(self.request, status=503))
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            # Only the error's kind: its text can hold the recipient's address.
            log.error("Mail was not sent (%s). Check BATAO_EMAIL_URL.", type(error).__name__)
            raise ImmediateHttpResponse(no_mail_response(self.request, status=503)) from None
