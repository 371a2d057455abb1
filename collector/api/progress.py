from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from collector.api.base import own_speaker
from collector.api.schema import answers
from collector.recordings.progress import progress_of


class ProgressSerializer(serializers.Serializer):
    recordings = serializers.IntegerField(help_text="Takes that the server has.")
    pending = serializers.IntegerField(help_text="Of those, not checked yet.")
    held = serializers.IntegerField(help_text="Of those, waiting for a person.")
    duration_s = serializers.FloatField()
    credited_s = serializers.FloatField()
    required_s = serializers.IntegerField()
    qualified = serializers.BooleanField()
    is_paid = serializers.BooleanField(help_text="Whether this speaker's terms pay anything.")
    next_step = serializers.CharField(help_text="Once qualified: what happens now.")


class ProgressView(APIView):
    @extend_schema(responses=answers({200: ProgressSerializer}))
    def get(self, request: Request, speaker_id: UUID) -> Response:
        """How far a speaker is toward qualifying."""
        return Response(ProgressSerializer(progress_of(own_speaker(request, speaker_id))).data)
