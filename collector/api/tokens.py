from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import tokens
from collector.api.base import caller
from collector.api.schema import answers
from collector.limits import rates


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class TokensView(APIView):
    @extend_schema(request=None, responses=answers({201: TokenSerializer}))
    def post(self, request: Request) -> Response:
        """A new token for the caller's speakers."""
        user = caller(request)
        rates.TOKENS.spend(str(user.pk))
        return Response({"token": tokens.issue(user)}, 201)
