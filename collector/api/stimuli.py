from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from collector.api.base import MAX_ID, own_speaker, read
from collector.api.schema import answers
from collector.recordings import assignment
from stimuli.models import Stimulus


class StimulusSerializer(serializers.Serializer):
    """No name, category or caption: they would put words in the speaker's mouth."""

    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Stimulus.Kind.choices)
    url = serializers.CharField(allow_null=True, help_text="A picture's path on this server.")
    text = serializers.CharField(help_text="A question's text.")


class WantedSerializer(serializers.Serializer):
    count = serializers.IntegerField(min_value=1, max_value=assignment.MOST_AT_ONCE, default=5)
    skipped = serializers.BooleanField(default=False, help_text="List the skipped ones instead.")


class SkipSerializer(serializers.Serializer):
    stimulus = serializers.IntegerField(min_value=1, max_value=MAX_ID)


class StimuliView(APIView):
    @extend_schema(
        parameters=[WantedSerializer], responses=answers({200: StimulusSerializer(many=True)})
    )
    def get(self, request: Request, speaker_id: UUID) -> Response:
        """The next few stimuli. Each stays in the list until it is recorded or skipped."""
        speaker = own_speaker(request, speaker_id)
        assignment.require_may_record(speaker)
        wanted = read(WantedSerializer, request.query_params)
        choose = assignment.skipped_stimuli if wanted["skipped"] else assignment.next_stimuli
        return Response(StimulusSerializer(choose(speaker, wanted["count"]), many=True).data)


class SkipsView(APIView):
    @extend_schema(request=SkipSerializer, responses=answers({204: None}))
    def post(self, request: Request, speaker_id: UUID) -> Response:
        """Pass over a stimulus."""
        speaker = own_speaker(request, speaker_id)
        assignment.skip(speaker, read(SkipSerializer, request.data)["stimulus"])
        return Response(status=204)


class ReportsView(APIView):
    @extend_schema(request=SkipSerializer, responses=answers({204: None}))
    def post(self, request: Request, speaker_id: UUID) -> Response:
        """Report a stimulus as unsuitable. This speaker never gets it again."""
        speaker = own_speaker(request, speaker_id)
        assignment.skip(speaker, read(SkipSerializer, request.data)["stimulus"], report=True)
        return Response(status=204)
