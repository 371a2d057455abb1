"""What a speaker may add after joining: a newer consent, and a team."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from collector.api.base import own_speaker, read
from collector.api.schema import answers
from collector.campaigns import consent, teams
from collector.limits.rates import address_of


class AgreementSerializer(serializers.Serializer):
    version = serializers.IntegerField()


class InviteSerializer(serializers.Serializer):
    invite = serializers.CharField(max_length=40)


class TeamNameSerializer(serializers.Serializer):
    team = serializers.CharField()


class ConsentsView(APIView):
    @extend_schema(request=AgreementSerializer, responses=answers({204: None}))
    def post(self, request: Request, speaker_id: UUID) -> Response:
        """Agree to the campaign's current consent text."""
        speaker = own_speaker(request, speaker_id)
        consent.agree(speaker, read(AgreementSerializer, request.data)["version"])
        return Response(status=204)


class TeamView(APIView):
    @extend_schema(request=InviteSerializer, responses=answers({200: TeamNameSerializer}))
    def put(self, request: Request, speaker_id: UUID) -> Response:
        """Join a volunteer's team by its code."""
        speaker = own_speaker(request, speaker_id)
        invite = read(InviteSerializer, request.data)["invite"]
        team = teams.team_for(speaker.campaign, invite, address_of(request))
        teams.add_to_team(speaker, team)
        return Response({"team": team.name})
