"""Extends allauth's two-factor sign-in: encrypts its secrets, and ends older sessions."""

import base64
from typing import Any

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, InvalidToken
from django.contrib.auth import HASH_SESSION_KEY
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from accounts.models import User
from accounts.tokens import DIGEST_KEY


class TwoFactorAdapter(DefaultMFAAdapter):
    """allauth's adapter, with secrets encrypted under the server's secret key."""

    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is not right, or has been used. Try the next one."
    }

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            raise ValidationError(
                "The server's secret key has changed, so it cannot check your codes. "
                "Ask whoever runs it to switch off your two-factor sign-in.",
                code="secret_key_changed",
            ) from None


def sign_out_other_sessions(
    request: HttpRequest, user: User, authenticator: Authenticator, **_: Any
) -> None:
    """Sign the user out everywhere else when they turn on two-factor sign-in.

    Those other sessions were opened without a code.
    """
    if authenticator.type == Authenticator.Type.TOTP:
        user.sign_out_everywhere(except_token=request.session.get(DIGEST_KEY, ""))
        request.session[HASH_SESSION_KEY] = user.get_session_auth_hash()


def protected_accounts(email: str) -> QuerySet[User]:
    """Return the accounts with this address that have two-factor sign-in.

    The address of a Google or Facebook account is only in its provider's record.
    """
    known_by = Q(email=email.lower()) | Q(socialaccount__extra_data__email__iexact=email)
    protected = Authenticator.objects.values("user")
    return User.objects.filter(known_by, pk__in=protected).distinct().order_by("pk")


def switch_off(user: User) -> None:
    """Remove the user's authenticators and end their sessions, as a lost phone may hold one."""
    user.sign_out_everywhere()
    Authenticator.objects.filter(user=user).delete()


def _cipher() -> Fernet:
    key = salted_hmac("two-factor secrets", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
