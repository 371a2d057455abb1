"""Every staff page states the role that it needs."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import user_passes_test
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import translation
from django.views.decorators.cache import never_cache

from accounts.models import User
from collector.campaigns.access import campaigns_of

View = Callable[..., HttpResponseBase]

account_required = user_passes_test(lambda user: isinstance(user, User) and not user.is_guest)


def visitor(request: HttpRequest) -> User:
    return cast(User, request.user)


def needs(kind: str) -> Callable[[View], View]:
    """The view gets the campaign in place of its slug. Without the role, it does not exist."""

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **parts: Any) -> HttpResponseBase:
            campaign = get_object_or_404(campaigns_of(visitor(request), kind), slug=slug)
            translation.activate("en")  # Staff pages are in English only.
            return view(request, campaign, **parts)

        return never_cache(account_required(guarded))

    return guard
