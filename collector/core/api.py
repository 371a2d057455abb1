"""Holds what the API's endpoints share: reading a request, errors, and their OpenAPI description.

Every error is {code, detail}: a word for programs and a sentence for people.
"""

import logging
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any, cast

from django import forms
from django.core.exceptions import SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView, exception_handler

from accounts.models import User
from collector.core.language import without_english
from collector.core.refusals import Outage, Refusal

MAX_ID = 2**63 - 1
log = logging.getLogger(__name__)


class AnyMediaView(APIView):
    """Answers with a file, so a client that accepts no JSON is not turned away."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()


class StrictSerializer(serializers.Serializer):
    """Refuses a key that it does not know, since a misspelt filter would let everything through."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            _refuse_unknown(data, self.fields)
        return super().to_internal_value(data)


class BearerScheme(OpenApiAuthenticationExtension):
    """The schema's description of bearer tokens."""

    target_class = "collector.core.authentication.BearerAuthentication"
    name = "bearer"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def caller(request: Request) -> User:
    """Return the user of a request that is known to be signed in."""
    return cast(User, request.user)


def validated_data(serializer_class: type[Serializer], data: Any) -> dict[str, Any]:
    """Validate data with a serializer, and return the clean values."""
    serializer = serializer_class(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def represented(serializer_class: type[Serializer], instance: Any) -> dict[str, Any]:
    """Serialize with an instance that is kept, since building its fields costs more than this."""
    return _kept(serializer_class).to_representation(instance)


@cache
def _kept(serializer_class: type[Serializer]) -> Serializer:
    return serializer_class()


def require_valid(form: forms.Form, asked: Mapping[str, Any]) -> None:
    """Hold a request to the limits and choices of the page's form for the same action."""
    _refuse_unknown([key for key, value in asked.items() if value], form.fields)
    if not form.is_valid():
        errors = {field: list(map(str, said)) for field, said in form.errors.items()}
        raise exceptions.ValidationError(errors)


def _refuse_unknown(given: Collection[str], known: Collection[str]) -> None:
    if unknown := [key for key in given if key not in known]:
        message = f"This is not asked for here. Use {', '.join(known)}."
        raise exceptions.ValidationError({unknown[0][:60]: [message]})


def api_responses(successes: dict[Any, Any]) -> dict[Any, Any]:
    """Describe an endpoint's responses for the schema: these successes, and the usual errors."""
    return {**successes, "4XX": ErrorSerializer, 503: ErrorSerializer}


def file_responses(*media_types: str) -> dict[Any, Any]:
    """Describe the responses of an endpoint that sends a file, or a link to one."""
    link = OpenApiResponse(description="A short-lived link to the file in the bucket.")
    return api_responses({(200, *media_types): bytes, (206, *media_types): bytes, 302: link})


@csrf_exempt
def no_such_endpoint(request: HttpRequest) -> JsonResponse:
    detail = "No endpoint has this path. Check its ids, and that it does not end in a slash."
    return JsonResponse({"code": "no_such_endpoint", "detail": detail}, status=404)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Turn an exception into a {code, detail} response. This is DRF's exception handler."""
    if isinstance(error, InterfaceError | OperationalError | OSError):
        log.warning("A request met an outage: %s", error)
        error = Outage("outage", _("The server cannot do this right now. Try again soon."))
    elif isinstance(error, SuspiciousOperation):  # Django's limits on form fields and files.
        error = Refusal("invalid", str(error))
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    error = without_english(error)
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
    """Flatten DRF's nested error details, each with its field's name in front."""
    if isinstance(detail, dict):
        for key, value in detail.items():
            yield from _sentences(value, pgettext("field", str(key)) + ": ")
    elif isinstance(detail, list):
        for value in detail:
            yield from _sentences(value, field)
    else:
        yield f"{field}{detail}"
