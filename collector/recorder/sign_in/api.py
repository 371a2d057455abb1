"""Serves the endpoints for sessions, tokens, recovery codes and adopting a guest's speakers.

A browser's cookie and its token can each bring back the other, so losing one loses nothing.
"""

from django.contrib.auth import SESSION_KEY, login, logout
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import recovery, tokens
from accounts.models import User
from accounts.permissions import IsAccount
from collector.core.api import api_responses, caller, validated_data
from collector.core.limits import rates
from collector.core.refusals import NotAllowed, Refusal
from collector.recorder.sign_in import adoption


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class RecoveryCodeSerializer(serializers.Serializer):
    code = serializers.CharField(max_length=100)


class GuestSerializer(serializers.Serializer):
    guest_token = serializers.CharField(max_length=100)


class CandidateSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uuid")
    name = serializers.CharField()


class AdoptionOfferSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="speaker.uuid")
    name = serializers.CharField(source="speaker.name")
    campaign = serializers.CharField(source="speaker.campaign.slug")
    takes = serializers.IntegerField()
    candidates = CandidateSerializer(many=True, help_text="The account's speakers there.")


class AdoptionAnswerSerializer(serializers.Serializer):
    speaker = serializers.UUIDField()
    whose = serializers.ChoiceField([whose.value for whose in adoption.Whose])
    into = serializers.UUIDField(
        required=False, allow_null=True, help_text='With "me": which candidate, if several.'
    )


class AdoptionSerializer(GuestSerializer):
    answers = AdoptionAnswerSerializer(many=True)


class SessionView(APIView):
    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        # Signing out works with a dead token too. It needs no CSRF token either: a browser
        # sends another site's DELETE only after a preflight, which Batao never grants.
        if request.method == "DELETE":
            request.authenticators, self.permission_classes = (), []
        super().initial(request, *args, **kwargs)

    @extend_schema(request=None, responses=api_responses({204: None}))
    def post(self, request: Request) -> Response:
        """Give a guest a cookie, which outlasts a browser's own storage."""
        user = caller(request)
        # A token never opens an account's session: that would be more than the token may do.
        if user.is_guest and SESSION_KEY not in request.session:
            login(request._request, user)
        return Response(status=204)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request) -> Response:
        """Sign out: revoke the token that is presented, and end the cookie's session."""
        tokens.revoke(request.headers.get("Authorization", "").rpartition(" ")[2])
        logout(request._request)
        return Response(status=204)


class TokensView(APIView):
    @extend_schema(request=None, responses=api_responses({201: TokenSerializer}))
    def post(self, request: Request) -> Response:
        """A new token for the caller's speakers."""
        user = caller(request)
        rates.TOKENS.spend(str(user.pk))
        return Response({"token": tokens.issue(user)}, 201)


class RecoveryCodeView(APIView):
    @extend_schema(request=None, responses=api_responses({201: RecoveryCodeSerializer}))
    def post(self, request: Request) -> Response:
        """A code with which a guest continues on another phone. It replaces their earlier one."""
        user = caller(request)
        if not user.is_guest:
            raise NotAllowed("not_a_guest", _("You have an account. Sign in on the other phone."))
        return Response({"code": recovery.new_code(user)}, 201)


class RecoverView(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(request=RecoveryCodeSerializer, responses=api_responses({200: TokenSerializer}))
    def post(self, request: Request) -> Response:
        """A token for the guest whose recovery code this is. Case, spaces and dashes are free."""
        code = validated_data(RecoveryCodeSerializer, request.data)["code"]
        guest = rates.try_code(rates.address_of(request), lambda: recovery.find_guest(code))
        if guest is None:
            raise Refusal("wrong_code", _("That code is not right. Check it and try again."))
        rates.TOKENS.spend(str(guest.pk))
        return Response({"token": tokens.issue(guest)})


class AdoptableView(APIView):
    permission_classes = [IsAccount]

    @extend_schema(
        request=GuestSerializer, responses=api_responses({200: AdoptionOfferSerializer(many=True)})
    )
    def post(self, request: Request) -> Response:
        """The guest's speakers, to ask about. This changes nothing."""
        guest = _guest_with_token(validated_data(GuestSerializer, request.data)["guest_token"])
        offers = adoption.offers(guest, caller(request))
        return Response(AdoptionOfferSerializer(offers, many=True).data)


class AdoptView(APIView):
    permission_classes = [IsAccount]

    @extend_schema(request=AdoptionSerializer, responses=api_responses({204: None}))
    def post(self, request: Request) -> Response:
        """Move a guest's speakers to the caller's account, as the person answered."""
        fields = validated_data(AdoptionSerializer, request.data)
        given = [adoption.Answer(**answer) for answer in fields["answers"]]
        adoption.adopt(_guest_with_token(fields["guest_token"]), caller(request), given)
        return Response(status=204)


def _guest_with_token(secret: str) -> User:
    token = tokens.find(secret)
    if token is None or not token.user.is_guest:
        raise Refusal("wrong_token", "That is not a guest's token.")
    return token.user
