from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from collector.api.base import MAX_ID, own_speaker, read
from collector.api.schema import answers
from collector.recordings.feedback import feedback_for, takes_of
from collector.recordings.models import Recording
from collector.workflows import upload

FORM_OVERHEAD_BYTES = 100_000


class TakeSerializer(serializers.Serializer):
    audio = serializers.FileField()
    stimulus = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    consent_version = serializers.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        help_text="The version in force when the take was made; by default the latest agreed to.",
    )


class RecordingSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Recording.Status.choices)
    duration_s = serializers.FloatField(allow_null=True)
    voiced_s = serializers.FloatField(allow_null=True)
    credited_s = serializers.FloatField()
    flags = serializers.ListField(child=serializers.CharField())
    message = serializers.CharField(help_text="Why it did not count, or what to try next time.")
    received_at = serializers.DateTimeField()


class RecordingView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=answers({200: RecordingSerializer}))
    def get(self, request: Request, speaker_id: UUID, uuid: UUID) -> Response:
        """How a take stands."""
        recording = get_object_or_404(takes_of(own_speaker(request, speaker_id)), uuid=uuid)
        return Response(RecordingSerializer(feedback_for(recording)).data)

    @extend_schema(
        request=TakeSerializer,
        responses=answers({201: RecordingSerializer, 200: RecordingSerializer}),
    )
    def put(self, request: Request, speaker_id: UUID, uuid: UUID) -> Response:
        """Store a take. 200 if it is here already, 409 if the bytes differ, 410 if deleted."""
        speaker = own_speaker(request, speaker_id)
        declared = int(request.headers.get("Content-Length") or 0)
        upload.check_size(speaker, declared, FORM_OVERHEAD_BYTES)
        take = upload.Take(uuid=uuid, **read(TakeSerializer, request.data))
        recording, is_new = upload.receive(speaker, take)
        return Response(RecordingSerializer(feedback_for(recording)).data, 201 if is_new else 200)
