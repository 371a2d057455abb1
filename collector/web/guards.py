"""What staff pages share: the role that each needs, and how an action reports back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import user_passes_test
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import translation
from django.views.decorators.cache import never_cache

from accounts.models import User
from collector.campaigns.access import campaigns_of
from collector.refusals import Refusal

View = Callable[..., HttpResponseBase]

account_required = user_passes_test(lambda user: isinstance(user, User) and not user.is_guest)


def visitor(request: HttpRequest) -> User:
    return cast(User, request.user)


def staff_page(view: View) -> View:
    """For any account, in English, and never cached."""

    @wraps(view)
    def in_english(request: HttpRequest, **parts: Any) -> HttpResponseBase:
        translation.activate("en")
        return view(request, **parts)

    return never_cache(account_required(in_english))


def needs(kind: str) -> Callable[[View], View]:
    """The view gets the campaign in place of its slug. Without the role, it does not exist."""

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **parts: Any) -> HttpResponseBase:
            campaign = get_object_or_404(campaigns_of(visitor(request), kind), slug=slug)
            return view(request, campaign, **parts)

        return staff_page(guarded)

    return guard


@contextmanager
def reporting(request: HttpRequest, success: str = "") -> Iterator[None]:
    """Shows a refusal's sentence on the next page, or else `success`."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        if success:
            messages.success(request, success)
