from functools import partial
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.base import read
from collector.api.pay.paging import described_page
from collector.api.pay.shapes import PayeeSerializer, money
from collector.api.schema import answers
from collector.api.staff import StaffView
from collector.payouts import closing
from collector.payouts.books import Books


class FellShortSerializer(serializers.Serializer):
    payee = PayeeSerializer(source="speaker")
    credited_ms = serializers.IntegerField()
    required_ms = serializers.IntegerField()
    pro_rata = money()
    settled = money(allow_null=True)


class SettlingSerializer(serializers.Serializer):
    each = money(required=False, help_text="A sum for each. Without it, pro rata.")
    least_s = serializers.IntegerField(default=0, min_value=0, help_text="Credited seconds.")


class SettledSerializer(serializers.Serializer):
    settled = serializers.IntegerField()
    left_over = serializers.IntegerField(help_text="Call again for these.")


class SettlementSerializer(serializers.Serializer):
    amount = money()


class ClosingView(StaffView):
    @extend_schema(responses=answers({200: FellShortSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Speakers with some credit who did not qualify, the nearest first."""
        books = Books(self.campaign)
        describe = partial(closing.short_rows, books)
        return described_page(request, closing.fell_short(books), describe, FellShortSerializer)

    @extend_schema(request=SettlingSerializer, responses=answers({200: SettledSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """Once closed: settle with those of them who are not settled with yet."""
        how = read(SettlingSerializer, request.data)
        return Response(closing.settle_short(self.campaign, self.user, **how)._asdict())


class ShortTeamsView(StaffView):
    @extend_schema(request=None, responses=answers({200: SettledSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """Once closed: pay in full those who qualified in a team that is not full."""
        return Response(closing.settle_short_teams(self.campaign, self.user)._asdict())


class SettlementView(StaffView):
    @extend_schema(request=SettlementSerializer, responses=answers({204: None}))
    def put(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """Once closed: set the least that one speaker gets."""
        speaker = get_object_or_404(self.campaign.speakers, uuid=speaker_id)
        closing.settle_one(speaker, read(SettlementSerializer, request.data)["amount"], self.user)
        return Response(status=204)
