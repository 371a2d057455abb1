"""Tells a browser which of the unsent transcripts that it keeps have been recalled since."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.permissions import IsAccount
from collector.core.api import api_responses, validated_data
from collector.recordings.models import Recording, Tombstone
from collector.review import objections
from collector.transcripts.models import Transcript

MOST_IDS = 50


class AskedSerializer(serializers.Serializer):
    id = serializers.ListField(child=serializers.UUIDField(), max_length=MOST_IDS, default=list)


class MarkedSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="recording__uuid")
    version = serializers.IntegerField()
    last_change = serializers.UUIDField(allow_null=True)
    personal = serializers.JSONField(help_text="[[start_s, end_s]]")


class RecallsSerializer(serializers.Serializer):
    gone = serializers.ListField(child=serializers.UUIDField(), help_text="Keep no text of these.")
    marked = MarkedSerializer(many=True, help_text="Keep no text of their personal spans.")


class RecallsView(APIView):
    """Any account may ask: a browser can hold several people's copies, from any campaign.

    The answer has no text, and needs a recording's random id.
    """

    permission_classes = [IsAccount]

    @extend_schema(
        operation_id="transcripts_recalls",
        parameters=[AskedSerializer],
        responses=api_responses({200: RecallsSerializer}),
    )
    def get(self, request: Request) -> Response:
        """Which of these recordings were erased or objected to, and which have personal marks."""
        ids = validated_data(AskedSerializer, request.query_params)["id"]
        asked = Recording.objects.filter(uuid__in=ids)
        objected = asked.filter(pk__in=objections.recordings().filter(recording__in=asked))
        erased = Tombstone.objects.filter(uuid__in=ids)
        gone = [uuid for rows in (erased, objected) for uuid in rows.values_list("uuid", flat=True)]
        marked = Transcript.objects.filter(recording__in=asked, personal__isnull=False).values(
            "recording__uuid", "version", "last_change", "personal"
        )
        return Response(RecallsSerializer({"gone": gone, "marked": marked}).data)
