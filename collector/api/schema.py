"""The OpenAPI description."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField()


def answers(successes: dict[Any, Any]) -> dict[Any, Any]:
    return {**successes, "4XX": ErrorSerializer, 503: ErrorSerializer}


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "collector.api.authentication.BearerAuthentication"
    name = "bearer"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
