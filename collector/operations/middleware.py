"""Answers /healthz, /readyz and /metrics.

They are middleware, ahead of the checks on Host and HTTPS, because a probe calls a container by
whatever address it has, over plain HTTP.
"""

import time
from functools import lru_cache

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from collector.core.middleware import View
from collector.core.storage import store
from collector.operations.logs import method_and_route

REMEMBER_S = 2


def probes(get_response: View) -> View:
    """Answer /healthz and /readyz, and pass on every other request."""
    answers: dict[str, View] = {"/healthz": _alive, "/readyz": _ready}
    return lambda request: answers.get(request.path, get_response)(request)


def metrics(get_response: View) -> View:
    """Count and time requests, and answer /metrics to whoever has the token."""
    if not settings.METRICS_TOKEN:
        raise MiddlewareNotUsed
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

    from collector.operations.metrics import count_request, exposition

    @never_cache
    def scrape(request: HttpRequest) -> HttpResponse:
        sent = request.headers.get("Authorization", "")
        if not constant_time_compare(sent, f"Bearer {settings.METRICS_TOKEN}"):
            return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
        return HttpResponse(exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path == "/metrics":
            return scrape(request)
        began = time.perf_counter()
        response = get_response(request)
        count_request(*method_and_route(request), response.status_code, time.perf_counter() - began)
        return response

    return middleware


@never_cache
def _alive(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


@never_cache
def _ready(request: HttpRequest) -> HttpResponse:
    parts = _readiness(int(time.monotonic() / REMEMBER_S))
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


@lru_cache(maxsize=1)
def _readiness(_moment: int) -> dict[str, bool]:
    """Tell whether this server can keep a take. That needs no Redis, since jobs wait in rows.

    Anyone may ask, so the answer is reused for as long as `_moment` stays the same.
    """
    return {"database": _database_answers(), "storage": _storage_answers()}


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return False
    return True


def _storage_answers() -> bool:
    try:
        next(store().walk("no-such-folder"), None)
    except OSError:
        return False
    return True
