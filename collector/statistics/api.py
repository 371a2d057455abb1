"""Serves a campaign's statistics to a script."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns import languages
from collector.campaigns.guards import StaffView
from collector.core.api import StrictSerializer, api_responses, validated_data
from collector.statistics import snapshots


class WantedStatisticsSerializer(StrictSerializer):
    language = serializers.CharField(max_length=60, default="", help_text="Default: all together.")


class TableSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())
    rows = serializers.JSONField(help_text="Lists that start with a label. Null is no figure.")
    note = serializers.CharField(allow_blank=True)


class StatisticsSerializer(serializers.Serializer):
    tables = TableSerializer(many=True, help_text="Empty until a large campaign is first counted.")
    outline = TableSerializer(many=True, help_text="A few exact figures, while `tables` is empty.")
    counted_at = serializers.DateTimeField(allow_null=True, help_text="Null if counted just now.")
    is_counting = serializers.BooleanField(help_text="Whether newer figures are on their way.")
    has_failed = serializers.BooleanField()


class StatisticsView(StaffView):
    @extend_schema(
        parameters=[WantedStatisticsSerializer],
        responses=api_responses({200: StatisticsSerializer}),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The tables of the Statistics page."""
        named = validated_data(WantedStatisticsSerializer, request.query_params.dict())["language"]
        code = languages.code_of(self.campaign, named)
        return Response(StatisticsSerializer(snapshots.current(self.campaign, code)).data)

    @extend_schema(request=None, responses=api_responses({204: None}))
    def post(self, request: Request, slug: str) -> Response:
        """Have a large campaign counted again now."""
        snapshots.queue_count(self.campaign)
        return Response(status=204)
