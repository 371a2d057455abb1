from typing import cast

from django.db.models import Max
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import tokens
from accounts.models import User
from collector.api.base import caller, read
from collector.api.campaigns import published_campaign
from collector.api.schema import answers
from collector.campaigns.access import speakers_of
from collector.campaigns.joining import Application, Profile, join
from collector.campaigns.models import Speaker
from collector.limits.rates import address_of


class JoinSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    birth_year = serializers.IntegerField(min_value=1900, max_value=9999)
    birth_month = serializers.IntegerField(min_value=1, max_value=12)
    gender = serializers.ChoiceField(Speaker.Gender.choices)
    answers = serializers.DictField(
        child=serializers.CharField(max_length=200, allow_blank=True), default=dict
    )
    consent_version = serializers.IntegerField()
    eligible = serializers.BooleanField(
        default=True, help_text="The eligibility question's answer."
    )
    invite = serializers.CharField(max_length=40, allow_blank=True, allow_null=True, required=False)
    key = serializers.CharField(
        min_length=16,
        max_length=100,
        required=False,
        help_text="A random secret of the client's. With it, a retry gives the same speaker.",
    )


class JoinedSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    token = serializers.CharField()
    team = serializers.CharField(allow_null=True)


class SpeakerSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uuid")
    name = serializers.CharField()
    team = serializers.CharField(source="team.name", allow_null=True)
    merged_into = serializers.UUIDField(source="merged_into.uuid", allow_null=True)
    consent_version = serializers.IntegerField(help_text="The latest that they agreed to.")


class SpeakersView(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses=answers({200: SpeakerSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The caller's own speakers in this campaign."""
        campaign = published_campaign(slug)
        if not request.user.is_authenticated:
            self.permission_denied(request)
        speakers = speakers_of(caller(request)).filter(campaign=campaign).order_by("pk")
        speakers = speakers.select_related("team", "merged_into")
        speakers = speakers.annotate(consent_version=Max("consents__version__version"))
        return Response(SpeakerSerializer(speakers, many=True).data)

    @extend_schema(
        request=JoinSerializer, responses=answers({201: JoinedSerializer, 200: JoinedSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """Join as a speaker. This creates a guest if nobody is signed in."""
        campaign = published_campaign(slug)
        fields = read(JoinSerializer, request.data)
        profile = Profile(**{name: fields.pop(name) for name in Profile.__dataclass_fields__})
        application = Application(profile, address=address_of(request), **fields)
        user = caller(request) if request.user.is_authenticated else None
        speaker, is_new = join(campaign, user, application)
        token = tokens.issue(cast(User, speaker.joined_as))
        joined = {"id": speaker.uuid, "token": token, "team": speaker.team and speaker.team.name}
        return Response(joined, 201 if is_new else 200)
