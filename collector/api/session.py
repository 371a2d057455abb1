"""Ties a browser's cookie and its token together, so that losing either one loses nothing."""

from django.contrib.auth import login
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import tokens
from collector.api.base import caller
from collector.api.schema import answers


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class TokensView(APIView):
    @extend_schema(request=None, responses=answers({201: TokenSerializer}))
    def post(self, request: Request) -> Response:
        """A new token for the caller's speakers."""
        return Response({"token": tokens.issue(caller(request))}, 201)


class SessionView(APIView):
    @extend_schema(request=None, responses=answers({204: None}))
    def post(self, request: Request) -> Response:
        """Give a guest a cookie, which outlasts a browser's own storage."""
        user = caller(request)
        # A token never opens an account's session: that would be more than the token may do.
        if user.is_guest and "_auth_user_id" not in request.session:
            login(request._request, user)
        return Response(status=204)


ENDPOINTS = {"session": SessionView, "tokens": TokensView}
