"""Issues, finds and revokes bearer tokens, for the recorder, native apps and scripts."""

import hashlib
import secrets
from datetime import timedelta

from allauth.headless.tokens.strategies.sessions import SessionTokenStrategy
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import Token, User

DIGEST_KEY = "app_token_digest"  # Where a session keeps the digest of its app's token.
MAX_NAME = 60
USE_NOTED_EVERY = timedelta(minutes=1)  # So that reading does not wait for the database's writer.


class UnusableName(ValueError):
    """A name that a script's token cannot have, with the reason."""


class AppTokens(SessionTokenStrategy):
    """The strategy that gives an app a token when it signs in through allauth's headless API."""

    def create_access_token(self, request: HttpRequest) -> str:
        assert isinstance(request.user, User)
        # allauth may build several responses to one sign-in; only the last one's token is sent.
        revoke_for_session(request)
        secret = issue(request.user, Token.Purpose.ACCOUNT)
        request.session[DIGEST_KEY] = digest(secret)
        return secret


def issue(user: User, purpose: str = Token.Purpose.SPEAKER, name: str = "") -> str:
    """Create a token and return its secret, which is not stored."""
    secret = secrets.token_urlsafe(32)
    Token.objects.create(user=user, purpose=purpose, digest=digest(secret), name=name)
    return secret


def for_scripts(user: User) -> QuerySet[Token]:
    return user.tokens.filter(purpose=Token.Purpose.SCRIPT)


@transaction.atomic
def issue_for_script(user: User, name: str) -> str:
    """Create a token under a name that none of the user's others has, and return its secret."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise UnusableName(f"Give the token a name of 1 to {MAX_NAME} characters.")
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if for_scripts(user).filter(name=name).exists():
        raise UnusableName(f"There is a token called “{name}”. Revoke it, or choose another name.")
    return issue(user, Token.Purpose.SCRIPT, name)


def note_use(token: Token) -> None:
    """Store when a script's token was last used, to the minute."""
    now, last = timezone.now(), token.last_used_at
    if token.purpose == Token.Purpose.SCRIPT and (not last or abs(now - last) > USE_NOTED_EVERY):
        Token.objects.filter(pk=token.pk).update(last_used_at=now)


def revoke(secret: str) -> None:
    Token.objects.filter(digest=digest(secret)).delete()


def revoke_for_session(request: HttpRequest) -> None:
    """Revoke the app token that was issued in this session, if there is one."""
    Token.objects.filter(digest=request.session.get(DIGEST_KEY, "")).delete()


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
