"""Adds the content security policy to every response, and compresses those that are text."""

from collections.abc import Callable

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.middleware.gzip import GZipMiddleware

from collector.core.storage import store

POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob: {bucket}; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)
View = Callable[[HttpRequest], HttpResponseBase]


def content_policy(get_response: View) -> View:
    policy = POLICY.format(bucket=store().link_origin())

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", policy)
        return response

    return middleware


class CompressText(GZipMiddleware):
    """Gzip for text alone. Audio and pictures gain nothing, and it would break byte ranges."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        kind = response.get("Content-Type", "")
        if response.status_code == 200 and any(w in kind for w in ("text/", "json", "svg")):
            return super().process_response(request, response)
        return response
