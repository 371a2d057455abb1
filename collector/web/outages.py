"""A page that meets an outage says so with 503, which tells clients and proxies to try again."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.views import defaults

from collector.refusals import Outage


def server_error(request: HttpRequest) -> HttpResponse:
    """As Django's last resort, this also sees what failed in a middleware."""
    response = defaults.server_error(request)
    if isinstance(sys.exception(), Outage | InterfaceError | OperationalError):
        response.status_code = Outage.status
        response["Retry-After"] = Outage.retry_after_s
    return response
