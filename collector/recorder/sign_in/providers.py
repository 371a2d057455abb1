"""Adapts allauth's sign-in with Google and Facebook.

An account is known by its provider's id, and never by an e-mail address.
"""

from typing import Any
from urllib.parse import urlencode

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import User


class ProviderAdapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, login: SocialLogin, data: dict[str, Any]) -> User:
        # The address stays with the provider's record. As a way to sign in, it could clash with
        # another account's, or let its next owner reset this account's password.
        login.email_addresses = []
        parts = filter(None, [data.get("first_name"), data.get("last_name")])
        login.user.name = (data.get("name") or " ".join(parts))[:120]
        return login.user

    def save_user(self, request: HttpRequest, login: SocialLogin, form: Any = None) -> User:
        email = str(login.account.extra_data.get("email")).lower()
        if User.objects.filter(email=email).exists() and not request.path_info.startswith("/api/"):
            note = _(
                "This is a new account. Your e-mail address also has an account with a password. "
                "To use that one, sign out and sign in with the password."
            )
            messages.info(request, note)
        return super().save_user(request, login, form)

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, extra_context: dict[str, Any], **cause: Any
    ) -> None:
        """Redirect to the sign-in page, which has the other ways in and a way back."""
        state = extra_context.get("state") or {}
        messages.error(request, _("You were not signed in. Nothing has changed."))
        query = urlencode({"next": state.get("next") or "/"})
        raise ImmediateHttpResponse(redirect(f"{reverse('account_login')}?{query}"))
