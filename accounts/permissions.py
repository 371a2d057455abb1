"""Limits an API view to signed-in accounts."""

from django.utils.translation import gettext_lazy as _
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.models import Token, User


class IsAccount(BasePermission):
    """Permission for an account's cookie or token, but never a guest or a recorder's token."""

    message = _("Sign in first.")

    def has_permission(self, request: Request, view: APIView) -> bool:
        if isinstance(request.auth, Token) and request.auth.purpose == Token.Purpose.SPEAKER:
            return False
        return isinstance(request.user, User) and not request.user.is_guest
