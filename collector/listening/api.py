"""Serves the API for listening: the next speaker's excerpts, and passing them."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns.guards import StaffView
from collector.campaigns.models import Role
from collector.core.api import api_responses, validated_data
from collector.listening import cases, draws
from collector.listening.draws import Listener
from collector.listening.models import Draw
from collector.review.serializers import ReviewStimulusSerializer


class ExcerptSerializer(serializers.Serializer):
    recording = serializers.UUIDField(help_text="Its audio is under review/recordings.")
    stimulus = ReviewStimulusSerializer(allow_null=True)
    spans = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="The [start, end] pairs to play, in seconds.",
    )
    draft = serializers.CharField()
    doubts = serializers.ListField(child=serializers.CharField())


class DrawSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    speaker = serializers.CharField(help_text="A pseudonym.")
    doubts = serializers.ListField(child=serializers.CharField())
    excerpts = ExcerptSerializer(many=True)


class NextDrawSerializer(serializers.Serializer):
    after = serializers.IntegerField(
        default=0,
        min_value=0,
        max_value=2**31,
        write_only=True,
        help_text="A draw to move on from.",
    )
    waiting = serializers.IntegerField(read_only=True, help_text="Speakers who wait to be heard.")
    draw = DrawSerializer(read_only=True, allow_null=True)


class NextDrawView(StaffView):
    role = Role.Kind.REVIEWER

    @extend_schema(request=NextDrawSerializer, responses=api_responses({200: NextDrawSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """The excerpts of the next speaker who waits to be heard."""
        listener = Listener(self.campaign, self.user)
        last = listener.draws().filter(pk=validated_data(NextDrawSerializer, request.data)["after"])
        draw = draws.next_draw(listener, last[0].speaker.person_id + 1 if last else 0)
        body = {"waiting": len(listener.waiting), "draw": draw and cases.describe(draw)}
        return Response(NextDrawSerializer(body).data)


class DrawPassView(StaffView):
    role = Role.Kind.REVIEWER

    @extend_schema(request=None, responses=api_responses({204: None}))
    def put(self, request: Request, slug: str, draw_id: int) -> Response:
        """Pass the speaker, once the excerpts have been heard."""
        draws.pass_speaker(self._draw(draw_id), self.user)
        return Response(status=204)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str, draw_id: int) -> Response:
        """Undo the pass."""
        draws.undo_pass(self._draw(draw_id), self.user)
        return Response(status=204)

    def _draw(self, draw_id: int) -> Draw:
        return get_object_or_404(self.campaign.draws, pk=draw_id)
