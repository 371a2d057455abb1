"""Ties pay links to sign-ins, so that signing out of a shared phone leaves no link open.

A link that a payee fetches ends everywhere with the sign-in that fetched it. A link that was sent
to them closes only in the browser that opened it and then signed out.
"""

import secrets

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts.models import Token, User

# Enough of a session's key to find it by. The other 24 characters still cannot be guessed.
KEY_START = 8
VISIT_KEY = "pay_visit"


def name_of(request: HttpRequest) -> str:
    """Return a name for the request's token or session, which signs nobody in."""
    if isinstance(token := getattr(request, "auth", None), Token):
        return f"t{token.pk}"
    return f"s{(request.session.session_key or '')[:KEY_START]}"


def user_of(name: str) -> User | None:
    """Return the user of the sign-in with this name, unless it has ended."""
    users, key = User.objects.filter(is_active=True), name[1:]
    if name[0] == "t":
        return users.filter(tokens=int(key)).first()
    live = Session.objects.filter(session_key__startswith=key, expire_date__gt=timezone.now())
    session = live.first() if len(key) == KEY_START else None
    held = session.get_decoded() if session else {}
    user = users.filter(pk=held.get(SESSION_KEY, 0)).first()
    return user if user and user.get_session_auth_hash() == held.get(HASH_SESSION_KEY) else None


def note_visit(request: HttpRequest, response: HttpResponse, lifetime_s: int, owner: bool) -> None:
    """Leave a cookie on this link that says for how long this browser may open it.

    That is while its `owner` is signed in here, if they are now, and otherwise for this session.
    """
    visit = "owner" if owner else request.session.setdefault(VISIT_KEY, secrets.token_urlsafe(12))
    response.set_cookie(
        _cookie_name(request),
        visit,
        max_age=lifetime_s,
        path=request.path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def needs_owner(request: HttpRequest) -> bool:
    """Return whether this browser opened this link as its owner, or in a session that is over."""
    visit = request.COOKIES.get(_cookie_name(request))
    return visit is not None and visit != request.session.get(VISIT_KEY)


def end_visits(request: HttpRequest) -> None:
    """Close the links that this browser has opened, for a sign-out that the session outlives."""
    request.session.pop(VISIT_KEY, None)


def _cookie_name(request: HttpRequest) -> str:
    return f"{VISIT_KEY}_{request.path.rstrip('/')[-8:]}"
