"""The OpenAPI description."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()


def answers(successes: dict[Any, Any]) -> dict[Any, Any]:
    return {**successes, "4XX": ErrorSerializer, 503: ErrorSerializer}


def file_answers(*media_types: str) -> dict[Any, Any]:
    link = OpenApiResponse(description="A short-lived link to the file in the bucket.")
    return answers({(200, *media_types): bytes, (206, *media_types): bytes, 302: link})


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "collector.api.authentication.BearerAuthentication"
    name = "bearer"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
