"""A team's progress, for its volunteer and the campaign's coordinators."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.schema import answers
from collector.api.staff import StaffView
from collector.campaigns import roles
from collector.campaigns.addresses import absolute, invite_link
from collector.campaigns.models import Role, Team
from collector.payouts.links import pay_path
from collector.payouts.summary import earnings_of
from collector.recordings import stuck
from collector.recordings.team_progress import members_of, with_counts

AMOUNT: dict[str, Any] = {"max_digits": 16, "decimal_places": 2}


class TeamCountsSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    code = serializers.CharField(help_text="The `invite` that speakers join with.")
    joined = serializers.IntegerField()
    qualified = serializers.IntegerField()
    team_size = serializers.IntegerField(source="terms.team_size")


class TeamMemberSerializer(serializers.Serializer):
    name = serializers.CharField()
    credited_s = serializers.FloatField()
    required_s = serializers.IntegerField()
    last_take_at = serializers.DateTimeField(allow_null=True)
    state = serializers.CharField(help_text=f"One of: {', '.join(stuck.WORDS)}.")
    reason = serializers.CharField()
    reminder = serializers.CharField(help_text="Empty when a reminder would not help.")


class TeamEarningsSerializer(serializers.Serializer):
    earned = serializers.DecimalField(**AMOUNT)
    adjustment = serializers.DecimalField(**AMOUNT)
    in_flight = serializers.DecimalField(**AMOUNT)
    paid = serializers.DecimalField(**AMOUNT)
    owed = serializers.DecimalField(**AMOUNT)
    has_details = serializers.BooleanField()


class TeamProgressSerializer(serializers.Serializer):
    team = TeamCountsSerializer()
    invite_link = serializers.URLField()
    speakers = TeamMemberSerializer(many=True)
    currency = serializers.CharField()
    earnings = TeamEarningsSerializer()
    pay_link = serializers.URLField(allow_null=True, help_text="For the volunteer only.")


class VolunteersView(StaffView):
    role = Role.Kind.VOLUNTEER

    def teams(self) -> QuerySet[Team]:
        return with_counts(roles.visible_teams(self.user, self.campaign)).order_by("pk")


class TeamsView(VolunteersView):
    @extend_schema(responses=answers({200: TeamCountsSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """A volunteer's own team; for a coordinator, every team."""
        return self.paged(self.teams(), TeamCountsSerializer)


class TeamProgressView(VolunteersView):
    @extend_schema(responses=answers({200: TeamProgressSerializer}))
    def get(self, request: Request, slug: str, team_id: int) -> Response:
        """The invite link, where each speaker stands, and the volunteer's earnings."""
        team = get_object_or_404(self.teams(), pk=team_id)
        link, is_own = invite_link(request, team), team.volunteer_id == self.user.pk
        progress = {
            "team": team,
            "invite_link": link,
            "speakers": members_of(team, link),
            "currency": self.campaign.currency,
            "earnings": earnings_of(team),
            "pay_link": absolute(request, pay_path(team)) if is_own else None,
        }
        return Response(TeamProgressSerializer(progress).data)
