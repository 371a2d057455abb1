"""Adds the content security policy to responses, and makes them as small as they can be."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.middleware.gzip import GZipMiddleware

POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)
# The page's policies govern its scripts, and an asset never changes under its address.
UNUSED_BY_ASSETS = (
    *("Content-Security-Policy", "Cross-Origin-Opener-Policy", "Referrer-Policy"),
    *("Access-Control-Allow-Origin", "ETag", "Last-Modified"),
)
View = Callable[[HttpRequest], HttpResponseBase]


def content_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def trim_assets(get_response: View) -> View:
    """Drop the headers that a script or a stylesheet has no use for: a page loads some twenty."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        path = request.path_info
        if path.startswith(settings.STATIC_URL) and path.endswith((".js", ".css")):
            for name in UNUSED_BY_ASSETS:
                del response[name]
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
