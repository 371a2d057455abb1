import json
import re
from typing import Any
from uuid import UUID

from django.http import Http404
from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from collector.api.base import MAX_ID, AnyMediaView, caller, own_speaker, read
from collector.api.schema import answers, file_answers
from collector.api.stimuli import StimulusSerializer
from collector.limits.rates import address_of
from collector.recordings.feedback import all_feedback, feedback_for, take_of
from collector.recordings.models import Recording
from collector.recordings.playback import file_response
from collector.workflows import upload
from collector.workflows.deletion import delete_take

FORM_OVERHEAD_BYTES = 100_000
MAX_DEVICE_CHARS = 2000
# What PostgreSQL refuses in JSON.
UNSTORABLE = re.compile(r"\\u0000|\\ud[89a-f]|NaN|Infinity")


class DeviceField(serializers.JSONField):
    """Notes about the microphone. They are never worth refusing a take for."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        try:
            notes = super().to_internal_value(data) if len(data) <= MAX_DEVICE_CHARS else None
        except (serializers.ValidationError, RecursionError):
            notes = None
        storable = isinstance(notes, dict) and not UNSTORABLE.search(json.dumps(notes))
        return notes if isinstance(notes, dict) and storable else {}


class TakeSerializer(serializers.Serializer):
    audio = serializers.FileField()
    stimulus = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    device = DeviceField(required=False, help_text="A JSON object: the device and its settings.")
    consent_version = serializers.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        help_text="The version in force when the take was made; by default the latest agreed to.",
    )


class RecordingSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    stimulus = StimulusSerializer(allow_null=True)
    type = serializers.CharField(help_text="The original's media type, as its device gave it.")
    status = serializers.ChoiceField(Recording.Status.choices)
    duration_s = serializers.FloatField(allow_null=True)
    voiced_s = serializers.FloatField(allow_null=True)
    credited_s = serializers.FloatField()
    flags = serializers.ListField(child=serializers.CharField())
    message = serializers.CharField(help_text="Why it did not count, or what to try next time.")
    received_at = serializers.DateTimeField()


def own_take(request: Request, speaker_id: UUID, uuid: UUID) -> Recording:
    if take := take_of(own_speaker(request, speaker_id), caller(request), uuid):
        return take
    raise Http404("No Recording matches the given query.")


class RecordingsView(APIView):
    @extend_schema(
        operation_id="speakers_recordings_list",
        responses=answers({200: RecordingSerializer(many=True)}),
    )
    def get(self, request: Request, speaker_id: UUID) -> Response:
        """Every take of this speaker, newest first."""
        takes = all_feedback(own_speaker(request, speaker_id), caller(request))
        return Response(RecordingSerializer(takes, many=True).data)


class AudioView(AnyMediaView):
    @extend_schema(
        parameters=[OpenApiParameter("original", bool, description="As sent, rather than WAV.")],
        responses=file_answers("audio/*", "application/octet-stream"),
    )
    def get(self, request: Request, speaker_id: UUID, uuid: UUID) -> HttpResponseBase:
        """A speaker's own take. Until it is checked, there is only the original."""
        recording = own_take(request, speaker_id, uuid)
        if request.query_params.get("original") == "true" or recording.duration_ms is None:
            return file_response(request, recording.original_name, "application/octet-stream")
        return file_response(request, recording.working_name, "audio/wav")


class RecordingView(APIView):
    parser_classes = [MultiPartParser]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # Before signing in: their token is gone, and a phone would retry a 401 for ever.
        if request.method in ("PUT", "DELETE"):
            upload.refuse_if_withdrawn(kwargs["speaker_id"])
        super().initial(request, *args, **kwargs)

    @extend_schema(responses=answers({200: RecordingSerializer}))
    def get(self, request: Request, speaker_id: UUID, uuid: UUID) -> Response:
        """How a take stands."""
        recording = own_take(request, speaker_id, uuid)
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
        take = upload.Take(
            uuid=uuid, address=address_of(request), **read(TakeSerializer, request.data)
        )
        recording, is_new = upload.receive(speaker, take)
        return Response(RecordingSerializer(feedback_for(recording)).data, 201 if is_new else 200)

    @extend_schema(responses=answers({204: None}))
    def delete(self, request: Request, speaker_id: UUID, uuid: UUID) -> Response:
        """Erase a take and its credit. Pay that was already earned stands."""
        delete_take(own_take(request, speaker_id, uuid))
        return Response(status=204)
