"""What an app asks, and answers, when a guest has signed in."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import tokens
from accounts.models import User
from accounts.permissions import IsAccount
from collector.api.base import caller, read
from collector.api.schema import answers
from collector.refusals import Refusal
from collector.workflows import adoption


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


def guest_holding(secret: str) -> User:
    token = tokens.find(secret)
    if token is None or not token.user.is_guest:
        raise Refusal("wrong_token", "That is not a guest's token.")
    return token.user


class AdoptableView(APIView):
    permission_classes = [IsAccount]

    @extend_schema(
        request=GuestSerializer, responses=answers({200: AdoptionOfferSerializer(many=True)})
    )
    def post(self, request: Request) -> Response:
        """The guest's speakers, to ask about. This changes nothing."""
        guest = guest_holding(read(GuestSerializer, request.data)["guest_token"])
        offers = adoption.offers(guest, caller(request))
        return Response(AdoptionOfferSerializer(offers, many=True).data)


class AdoptView(APIView):
    permission_classes = [IsAccount]

    @extend_schema(request=AdoptionSerializer, responses=answers({204: None}))
    def post(self, request: Request) -> Response:
        """Move a guest's speakers to the caller's account, as the person answered."""
        fields = read(AdoptionSerializer, request.data)
        given = [adoption.Answer(**answer) for answer in fields["answers"]]
        adoption.adopt(guest_holding(fields["guest_token"]), caller(request), given)
        return Response(status=204)
