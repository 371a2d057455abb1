"""Gives a native app a bearer token when it signs in through allauth's headless API."""

import hashlib
import secrets

from allauth.headless.tokens.strategies.sessions import SessionTokenStrategy
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.models import Token, User


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(user: User, purpose: str = Token.Purpose.SPEAKER) -> str:
    secret = secrets.token_urlsafe(32)
    Token.objects.create(user=user, purpose=purpose, digest=digest(secret))
    return secret


def valid(hashed: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(user__is_active=True, digest=hashed)


def find(secret: str) -> Token | None:
    return valid(digest(secret)).first()


def revoke(secret: str) -> None:
    Token.objects.filter(digest=digest(secret)).delete()


DIGEST_KEY = "app_token_digest"


class AppTokens(SessionTokenStrategy):
    def create_access_token(self, request: HttpRequest) -> str:
        assert isinstance(request.user, User)
        # allauth may build several responses to one sign-in; only the last one's token is sent.
        revoke_for_session(request)
        secret = issue(request.user, Token.Purpose.ACCOUNT)
        request.session[DIGEST_KEY] = digest(secret)
        return secret


def revoke_for_session(request: HttpRequest) -> None:
    Token.objects.filter(digest=request.session.get(DIGEST_KEY, "")).delete()
