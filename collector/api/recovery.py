from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import recovery, tokens
from collector.api.base import caller, read
from collector.api.schema import answers
from collector.api.tokens import TokenSerializer
from collector.limits import rates
from collector.refusals import NotAllowed, Refusal


class RecoveryCodeSerializer(serializers.Serializer):
    code = serializers.CharField(max_length=100)


class RecoveryCodeView(APIView):
    @extend_schema(request=None, responses=answers({201: RecoveryCodeSerializer}))
    def post(self, request: Request) -> Response:
        """A code with which a guest continues on another phone. It replaces their earlier one."""
        user = caller(request)
        if not user.is_guest:
            raise NotAllowed("not_a_guest", _("You have an account. Sign in on the other phone."))
        return Response({"code": recovery.new_code(user)}, 201)


class RecoverView(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(request=RecoveryCodeSerializer, responses=answers({200: TokenSerializer}))
    def post(self, request: Request) -> Response:
        """A token for the guest whose recovery code this is. Case, spaces and dashes are free."""
        code = read(RecoveryCodeSerializer, request.data)["code"]
        guest = rates.try_code(rates.address_of(request), lambda: recovery.guest_with(code))
        if guest is None:
            raise Refusal("wrong_code", _("That code is not right. Check it and try again."))
        rates.TOKENS.spend(str(guest.pk))
        return Response({"token": tokens.issue(guest)})
