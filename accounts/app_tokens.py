"""Gives a native app a bearer token when it signs in through allauth's headless API."""

from allauth.headless.tokens.strategies.sessions import SessionTokenStrategy
from django.http import HttpRequest

from accounts import tokens
from accounts.models import Token, User

DIGEST_KEY = "app_token_digest"


class AppTokens(SessionTokenStrategy):
    def create_access_token(self, request: HttpRequest) -> str:
        assert isinstance(request.user, User)
        # allauth may build several responses to one sign-in; only the last one's token is sent.
        revoke_for_session(request)
        secret = tokens.issue(request.user, Token.Purpose.ACCOUNT)
        request.session[DIGEST_KEY] = tokens.digest(secret)
        return secret


def revoke_for_session(request: HttpRequest) -> None:
    Token.objects.filter(digest=request.session.get(DIGEST_KEY, "")).delete()
