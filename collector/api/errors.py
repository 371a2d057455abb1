"""Every error is {code, detail}: a word for programs and a sentence for people."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from collector.refusals import Outage, Refusal

log = logging.getLogger(__name__)


def answer(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InterfaceError | OperationalError | OSError):
        log.warning("A request met an outage: %s", error)
        error = Outage("outage", _("The server cannot do this right now. Try again soon."))
    elif isinstance(error, SuspiciousOperation):  # Django's limits on form fields and files.
        error = Refusal("invalid", str(error))
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    if isinstance(error, Refusal):
        headers = {"Retry-After": str(error.retry_after_s)} if error.retry_after_s else None
        return Response({"code": error.code, "detail": str(error)}, error.status, headers=headers)

    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        response.data = {"code": error.default_code, "detail": " ".join(_sentences(error.detail))}
        if isinstance(error.detail, dict):
            response.data["fields"] = error.detail
    return response


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for key, value in detail.items():
            yield from _sentences(value, f"{key}: ")
    elif isinstance(detail, list):
        for value in detail:
            yield from _sentences(value, field)
    else:
        yield f"{field}{detail}"


@csrf_exempt
def no_such_endpoint(request: HttpRequest) -> JsonResponse:
    detail = "No endpoint has this path. Ids are UUIDs, and no path ends in a slash."
    return JsonResponse({"code": "no_such_endpoint", "detail": detail}, status=404)
