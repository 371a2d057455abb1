"""Hides guests from allauth, which has no notion of them.

allauth sees an anonymous visitor, and the guest's session lasts until sign-in works.
"""

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from accounts.models import User
from collector.core.middleware import View

# The recorder trusts its own list of speakers only while this cookie is there, even offline.
CHECKED_COOKIE = "batao_checked"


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
