"""Hides guests from allauth, which has no notion of them, and finds a browser's guest.

allauth sees an anonymous visitor, and the guest's session lasts until sign-in works.
"""

from collections.abc import Callable

from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from accounts.models import User

GUEST_KEY = "former_guest"  # Where an account's session keeps the guest of the same browser.
# The recorder trusts its own list of speakers only while this cookie is there, even offline.
CHECKED_COOKIE = "batao_checked"
View = Callable[[HttpRequest], HttpResponseBase]


def hide_guest_from_allauth(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/accounts/"):
            return get_response(request)
        signing_in = request.path_info != "/accounts/logout/"
        if signing_in and isinstance(request.user, User) and request.user.is_guest:
            request.user = AnonymousUser()
        response = get_response(request)
        if "Location" in response:  # Signing in and out both end in a redirect.
            response.delete_cookie(CHECKED_COOKIE)
        return response

    return middleware


def phone_guest(request: HttpRequest) -> User | None:
    """Return this browser's guest, whether or not an account is signed in beside it."""
    user = get_user(request)
    if not isinstance(user, User):
        return None
    if user.is_guest:
        return user
    return User.objects.filter(is_guest=True, pk=request.session.get(GUEST_KEY, 0)).first()
