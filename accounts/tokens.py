"""Issues, finds and revokes bearer tokens, for the recorder and for native apps."""

import hashlib
import secrets

from allauth.headless.tokens.strategies.sessions import SessionTokenStrategy
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.models import Token, User

DIGEST_KEY = "app_token_digest"  # Where a session keeps the digest of its app's token.


class AppTokens(SessionTokenStrategy):
    """The strategy that gives an app a token when it signs in through allauth's headless API."""

    def create_access_token(self, request: HttpRequest) -> str:
        assert isinstance(request.user, User)
        # allauth may build several responses to one sign-in; only the last one's token is sent.
        revoke_for_session(request)
        secret = issue(request.user, Token.Purpose.ACCOUNT)
        request.session[DIGEST_KEY] = digest(secret)
        return secret


def issue(user: User, purpose: str = Token.Purpose.SPEAKER) -> str:
    """Create a token and return its secret, which is not stored."""
    secret = secrets.token_urlsafe(32)
    Token.objects.create(user=user, purpose=purpose, digest=digest(secret))
    return secret


def find(secret: str) -> Token | None:
    return valid(digest(secret)).first()


def valid(hashed: str) -> QuerySet[Token]:
    """Return the query for the token with this digest, if its user is active."""
    return Token.objects.select_related("user").filter(user__is_active=True, digest=hashed)


def revoke(secret: str) -> None:
    Token.objects.filter(digest=digest(secret)).delete()


def revoke_for_session(request: HttpRequest) -> None:
    """Revoke the app token that was issued in this session, if there is one."""
    Token.objects.filter(digest=request.session.get(DIGEST_KEY, "")).delete()


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
