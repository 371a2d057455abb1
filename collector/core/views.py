"""Holds what pages share: who may see them, how an action reports back, and the error page."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import user_passes_test
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils import translation
from django.views import defaults
from django.views.decorators.cache import never_cache

from accounts.models import User
from collector.core.refusals import Outage, Refusal

View = Callable[..., HttpResponseBase]
REFUSED = "batao.refused"

account_required = user_passes_test(lambda user: isinstance(user, User) and not user.is_guest)


def visitor(request: HttpRequest) -> User:
    """Return the user of a request that is known to be signed in."""
    return cast(User, request.user)


def staff_page(view: View) -> View:
    """Make a view need an account, speak English and never be cached."""

    @wraps(view)
    def in_english(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        translation.activate("en")
        return view(request, **parts)

    return never_cache(account_required(in_english))


@contextmanager
def reporting(request: HttpRequest, success: str = "") -> Iterator[None]:
    """Show a refusal's sentence on the next page, or else `success`."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))
        request.META[REFUSED] = True
    else:
        if success:
            messages.success(request, success)


def was_refused(request: HttpRequest) -> bool:
    """Tell whether `reporting` met a refusal, which the response's status does not show."""
    return REFUSED in request.META


def server_error(request: HttpRequest) -> HttpResponse:
    """Show the error page. An outage gets 503, which tells clients and proxies to try again.

    As Django's last resort, this also sees what failed in a middleware.
    """
    response = defaults.server_error(request)
    if isinstance(sys.exception(), Outage | InterfaceError | OperationalError):
        response.status_code = Outage.status
        response["Retry-After"] = Outage.retry_after_s
    return response


def absolute_url(request: HttpRequest, path: str) -> str:
    """Return a path's full address, under BATAO_URL if that is set."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
