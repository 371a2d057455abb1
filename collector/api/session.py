"""Ties a browser's cookie and its token together, so that losing either one loses nothing."""

from django.contrib.auth import SESSION_KEY, login, logout
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import tokens
from collector.api.adoption import AdoptableView, AdoptView
from collector.api.base import caller
from collector.api.recovery import RecoverView, RecoveryCodeView
from collector.api.schema import answers
from collector.api.tokens import TokensView


class SessionView(APIView):
    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        # Signing out works with a dead token too. It needs no CSRF token either: a browser
        # sends another site's DELETE only after a preflight, which Batao never grants.
        if request.method == "DELETE":
            request.authenticators, self.permission_classes = (), []
        super().initial(request, *args, **kwargs)

    @extend_schema(request=None, responses=answers({204: None}))
    def post(self, request: Request) -> Response:
        """Give a guest a cookie, which outlasts a browser's own storage."""
        user = caller(request)
        # A token never opens an account's session: that would be more than the token may do.
        if user.is_guest and SESSION_KEY not in request.session:
            login(request._request, user)
        return Response(status=204)

    @extend_schema(responses=answers({204: None}))
    def delete(self, request: Request) -> Response:
        """Sign out: revoke the token that is presented, and end the cookie's session."""
        tokens.revoke(request.headers.get("Authorization", "").rpartition(" ")[2])
        logout(request._request)
        return Response(status=204)


ENDPOINTS = {
    "session": SessionView,
    "tokens": TokensView,
    "recovery-code": RecoveryCodeView,
    "recover": RecoverView,
    "adoptable": AdoptableView,
    "adopt": AdoptView,
}
