from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from collector.api.schema import answers
from collector.campaigns.description import describe
from collector.campaigns.models import Campaign


class ChoiceSerializer(serializers.Serializer):
    value = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class QuestionSerializer(serializers.Serializer):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    required = serializers.BooleanField()  # type: ignore[assignment]
    choices = ChoiceSerializer(many=True, help_text="Empty where the answer is a short text.")


class ConsentSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    text = serializers.CharField()
    audio = serializers.CharField(allow_null=True, help_text="The path of the text, read aloud.")
    contact = serializers.CharField()
    ethics_reference = serializers.CharField()
    retention_months = serializers.IntegerField()
    release_licence = serializers.CharField()
    allows_voice_comparison = serializers.BooleanField()
    allows_gender_check = serializers.BooleanField()


class CampaignSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    language = serializers.CharField()
    language_name = serializers.CharField()
    has_room = serializers.BooleanField(help_text="Whether it is open, with budget left.")
    invite_only = serializers.BooleanField()
    eligibility_question = serializers.CharField()
    minutes = serializers.IntegerField(help_text="How long qualifying takes, pauses included.")
    pay = serializers.CharField(help_text="What it pays, in a sentence.")
    state = serializers.ChoiceField(Campaign.State.choices)
    instructions = serializers.ListField(child=serializers.CharField())
    instructions_audio = serializers.CharField(allow_null=True)
    questions = QuestionSerializer(many=True)
    consent = ConsentSerializer()
    minimum_age = serializers.IntegerField()
    required_s = serializers.IntegerField()
    max_duration_s = serializers.FloatField()
    max_bytes = serializers.IntegerField()


def published_campaign(slug: str) -> Campaign:
    return get_object_or_404(Campaign.objects.exclude(state=Campaign.State.DRAFT), slug=slug)


class CampaignView(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(responses=answers({200: CampaignSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """What someone needs to know, and to answer, before joining."""
        return Response(CampaignSerializer(describe(published_campaign(slug))).data)
