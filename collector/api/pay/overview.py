from dataclasses import asdict
from functools import partial
from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.base import read
from collector.api.pay.paging import described_page
from collector.api.pay.shapes import OwedSerializer, PayeeSerializer, WhichPayeeSerializer, money
from collector.api.schema import answers
from collector.api.staff import StaffView
from collector.campaigns.models import Campaign
from collector.payouts import allowing, ledger, links, listing, payees, reasons, summary
from collector.payouts.books import Books
from collector.payouts.waiting import Waiting


class WaitingCountSerializer(serializers.Serializer):
    reason = serializers.CharField(source="reason.name", help_text=", ".join(reasons.REASONS))
    advice = serializers.CharField(source="reason.advice")
    payees = serializers.IntegerField()
    amount = money()


class PayOverviewSerializer(serializers.Serializer):
    currency = serializers.CharField()
    owed = money(help_text="Not yet in a batch.")
    in_flight = money(help_text="Approved or sent.")
    paid = money()
    missing_details = serializers.IntegerField()
    waiting = WaitingCountSerializer(many=True)


class WaitingPayeeSerializer(OwedSerializer):
    link = serializers.CharField(help_text="The path of their own page.")
    evidence = serializers.ListField(child=serializers.CharField())
    shares_with = PayeeSerializer(many=True)
    more_sharers = serializers.IntegerField()


class PayAllowanceSerializer(WhichPayeeSerializer):
    reason = serializers.CharField(help_text="shared, failed or unmerged.")


class VolunteerFeesSerializer(serializers.Serializer):
    team = PayeeSerializer()
    qualified = serializers.IntegerField()
    earned = money()
    owed = money()
    has_details = serializers.BooleanField()


class LedgerEntrySerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    reference = serializers.CharField(source="payment.reference")
    batch = serializers.IntegerField(source="payment.batch.number")
    payee = PayeeSerializer(source="payment.payee")
    amount = money(source="payment.amount")
    state = serializers.CharField()
    by = serializers.CharField(source="user")


def _payee(campaign: Campaign, which: dict[str, Any]) -> payees.Payee:
    if payee := payees.find(campaign, which.get("speaker"), which.get("team")):
        return payee
    raise serializers.ValidationError("Name a speaker or a team of this campaign.")


class OverviewView(StaffView):
    @extend_schema(responses=answers({200: PayOverviewSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """What is owed, in flight and paid, and why some of it waits."""
        books = Books(self.campaign)
        rest = {"currency": self.campaign.currency, "waiting": Waiting(books).counts()}
        return Response(PayOverviewSerializer(asdict(summary.totals(books)) | rest).data)


class WaitingView(StaffView):
    @extend_schema(responses=answers({200: WaitingPayeeSerializer(many=True)}))
    def get(self, request: Request, slug: str, reason: str) -> Response:
        """Those who are owed, but wait for this reason."""
        if reason not in reasons.REASONS:
            raise Http404
        books, why = Books(self.campaign), reasons.REASONS[reason]
        keys = listing.in_order(Waiting(books).because(why))
        describe = partial(listing.waiting_rows, books, why)
        return described_page(request, keys, describe, WaitingPayeeSerializer)


class AllowancesView(StaffView):
    @extend_schema(request=PayAllowanceSerializer, responses=answers({204: None}))
    def post(self, request: Request, slug: str) -> Response:
        """Overrule one reason why a payee waits."""
        given = read(PayAllowanceSerializer, request.data)
        allowing.allow(_payee(self.campaign, given), given["reason"], self.user)
        return Response(status=204)


class RevocationsView(StaffView):
    @extend_schema(request=WhichPayeeSerializer, responses=answers({204: None}))
    def post(self, request: Request, slug: str) -> Response:
        """Stop every link to a payee's page that has been made so far."""
        links.revoke(_payee(self.campaign, read(WhichPayeeSerializer, request.data)), self.user)
        return Response(status=204)


class VolunteersView(StaffView):
    @extend_schema(responses=answers({200: VolunteerFeesSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """What each volunteer has earned and is owed."""
        describe = partial(listing.volunteer_rows, self.campaign)
        teams = self.campaign.teams.order_by("pk")
        return described_page(request, teams, describe, VolunteerFeesSerializer)


class LedgerView(StaffView):
    @extend_schema(responses=answers({200: LedgerEntrySerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Each step of each payment, the newest first."""
        return self.paged(ledger.entries_of(self.campaign), LedgerEntrySerializer)
