"""Hides guests from allauth, which has no notion of them.

It sees an anonymous visitor, and the guest's session lasts until sign-in works.
"""

from collections.abc import Callable

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from accounts.models import User

FORMER_GUEST_KEY = "former_guest"
View = Callable[[HttpRequest], HttpResponseBase]


def hide_guest_from_allauth(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        path = request.path_info
        signing_in = path.startswith("/accounts/") and path != "/accounts/logout/"
        if signing_in and isinstance(request.user, User) and request.user.is_guest:
            request.user = AnonymousUser()
        return get_response(request)

    return middleware


def former_guest(request: HttpRequest) -> User | None:
    """Return the guest that this browser was before signing in, until the person has answered."""
    return User.objects.filter(is_guest=True, pk=request.session.get(FORMER_GUEST_KEY, 0)).first()
