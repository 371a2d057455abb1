"""Serves the API for pay: holds, batches, the ledger, settlements and teams.

A team's progress is for its volunteer and the campaign's coordinators.
"""

from dataclasses import asdict
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns.guards import StaffView
from collector.campaigns.models import Campaign, Role, Team
from collector.campaigns.roles import visible_teams
from collector.campaigns.teams import invite_link
from collector.core.api import AnyMediaView, api_responses, validated_data
from collector.core.views import absolute_url
from collector.payouts import (
    bank_files,
    bank_results,
    batches,
    closing,
    detail_changes,
    holds,
    ledger,
    listing,
    payees,
    statements,
    work,
)
from collector.payouts.books import Books
from collector.payouts.holds import Waiting
from collector.payouts.models import Payment
from collector.payouts.payees import Payee
from collector.payouts.serializers import (
    BankFormatSerializer,
    BankResultSerializer,
    BatchApprovalSerializer,
    BatchSerializer,
    ChangeDecisionSerializer,
    FellShortSerializer,
    LedgerEntrySerializer,
    NextBatchSerializer,
    OwedSerializer,
    PayAllowanceSerializer,
    PaymentOutcomeSerializer,
    PaymentSerializer,
    PayOverviewSerializer,
    SettledSerializer,
    SettlementSerializer,
    SettlingSerializer,
    StaffHoldSerializer,
    StaffPaySerializer,
    TeamCountsSerializer,
    TeamProgressSerializer,
    VolunteerFeesSerializer,
    WaitingPayeeSerializer,
    WhichPayeeSerializer,
)
from collector.payouts.team_progress import members_of, with_counts


class OverviewView(StaffView):
    @extend_schema(responses=api_responses({200: PayOverviewSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """What is owed, in flight and paid, and why some of it waits."""
        waiting = Waiting(Books(self.campaign))
        rest = {"currency": self.campaign.currency, "waiting": waiting.totals()}
        return Response(PayOverviewSerializer(asdict(statements.totals(waiting)) | rest).data)


class WaitingView(StaffView):
    @extend_schema(responses=api_responses({200: WaitingPayeeSerializer(many=True)}))
    def get(self, request: Request, slug: str, reason: str) -> Response:
        """Those who are owed, but wait for this reason."""
        if reason not in holds.REASONS:
            raise Http404
        waiting, why = Waiting(Books(self.campaign)), holds.REASONS[reason]
        keys = listing.in_order(waiting.held_for(why))
        describe = partial(listing.waiting_rows, waiting, why)
        return self.paged(keys, WaitingPayeeSerializer, describe)


class AllowancesView(StaffView):
    @extend_schema(request=PayAllowanceSerializer, responses=api_responses({204: None}))
    def post(self, request: Request, slug: str) -> Response:
        """Overrule one reason why a payee waits."""
        given = validated_data(PayAllowanceSerializer, request.data)
        holds.allow(_find_payee(self.campaign, given), given["reason"], self.user)
        return Response(status=204)


class DetailChangesView(StaffView):
    @extend_schema(request=ChangeDecisionSerializer, responses=api_responses({204: None}))
    def post(self, request: Request, slug: str) -> Response:
        """Accept proposed details, or keep the old. 409 if they are no longer the ones proposed."""
        given = validated_data(ChangeDecisionSerializer, request.data)
        detail_changes.decide(self.campaign, user=self.user, **given)
        return Response(status=204)


class RevocationsView(StaffView):
    @extend_schema(request=WhichPayeeSerializer, responses=api_responses({204: None}))
    def post(self, request: Request, slug: str) -> Response:
        """Stop every link to a payee's page that has been made so far."""
        payees.revoke_links(
            _find_payee(self.campaign, validated_data(WhichPayeeSerializer, request.data)),
            self.user,
        )
        return Response(status=204)


class VolunteersView(StaffView):
    @extend_schema(responses=api_responses({200: VolunteerFeesSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """What each volunteer has earned and is owed."""
        describe = partial(listing.volunteer_rows, self.campaign)
        teams = self.campaign.teams.order_by("pk")
        return self.paged(teams, VolunteerFeesSerializer, describe)


class StaffListView(StaffView):
    @extend_schema(
        operation_id="pay_staff_list", responses=api_responses({200: StaffPaySerializer(many=True)})
    )
    def get(self, request: Request, slug: str) -> Response:
        """What each transcriber and reviewer has done, earned and is owed."""
        describe = partial(listing.staff_rows, self.campaign)
        return self.paged(listing.staff_of(self.campaign), StaffPaySerializer, describe)


class StaffHoldView(StaffView):
    @extend_schema(request=StaffHoldSerializer, responses=api_responses({204: None}))
    def put(self, request: Request, slug: str, staff_id: int) -> Response:
        """Hold a staff member's pay, or release it."""
        staff = get_object_or_404(self.campaign.staff, pk=staff_id)
        work.set_held(staff, self.user, **validated_data(StaffHoldSerializer, request.data))
        return Response(status=204)


class UnverifiableView(StaffView):
    @extend_schema(request=None, responses=api_responses({204: None}))
    def post(self, request: Request, slug: str, staff_id: int) -> Response:
        """Pay for their submitted transcripts whose recordings were then rejected or erased."""
        work.pay_unverifiable(get_object_or_404(self.campaign.staff, pk=staff_id), self.user)
        return Response(status=204)


class OverpaidView(StaffView):
    @extend_schema(responses=api_responses({200: OwedSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Those to whom more has gone than they have earned, and by how much."""
        amounts = Books(self.campaign).overpaid
        describe = partial(listing.payee_rows, amounts=amounts)
        return self.paged(listing.in_order(amounts), OwedSerializer, describe)


class LedgerView(StaffView):
    @extend_schema(responses=api_responses({200: LedgerEntrySerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Each step of each payment, the newest first."""
        return self.paged(ledger.entries_of(self.campaign), LedgerEntrySerializer)


class NextBatchView(StaffView):
    @extend_schema(responses=api_responses({200: NextBatchSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """The batch that would be approved now."""
        proposal = batches.next_batch(self.campaign)
        body = {
            "digest": proposal.digest,
            "total": proposal.total,
            "left_over": proposal.left_over,
            "payments": listing.payee_rows(list(proposal.amounts), proposal.amounts),
        }
        return Response(NextBatchSerializer(body).data)


class BatchesView(StaffView):
    @extend_schema(responses=api_responses({200: BatchSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The approved batches, the newest first."""
        newest_first = self.campaign.batches.order_by("-number")
        return self.paged(newest_first, BatchSerializer, listing.batch_rows)

    @extend_schema(request=BatchApprovalSerializer, responses=api_responses({201: BatchSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """Approve the next batch. 409 if it is no longer the one that was shown."""
        digest = validated_data(BatchApprovalSerializer, request.data)["digest"]
        batch = batches.approve(self.campaign, digest, self.user)
        return Response(BatchSerializer(listing.batch_rows([batch])[0]).data, 201)


class PaymentsView(StaffView):
    @extend_schema(responses=api_responses({200: PaymentSerializer(many=True)}))
    def get(self, request: Request, slug: str, number: int) -> Response:
        """A batch's payments."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        return self.paged(ledger.payments_of(batch), PaymentSerializer)


class DownloadView(AnyMediaView, StaffView):
    @extend_schema(
        request=BankFormatSerializer, responses=api_responses({(200, "*/*"): OpenApiTypes.BINARY})
    )
    def post(self, request: Request, slug: str, number: int) -> HttpResponse:
        """The payments that are still owed, as a file for the bank. They then count as sent."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        kind = validated_data(BankFormatSerializer, request.data)["format"]
        file = bank_files.download(batch, kind, self.user)
        return HttpResponse(file.content, headers=file.headers)


class CancellationView(StaffView):
    @extend_schema(request=None, responses=api_responses({200: BatchSerializer}))
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Cancel a batch that has not been downloaded."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        ledger.cancel_batch(batch, self.user)
        return Response(BatchSerializer(listing.batch_rows([batch])[0]).data)


class PaidView(StaffView):
    @extend_schema(request=None, responses=api_responses({200: BatchSerializer}))
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Mark every sent payment as paid. 409 if the batch has not been downloaded."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        ledger.mark_batch_paid(batch, self.user)
        return Response(BatchSerializer(listing.batch_rows([batch])[0]).data)


class ResultView(StaffView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=BankResultSerializer, responses=api_responses({200: BankResultSerializer})
    )
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Upload the bank's result. If any line is in doubt, nothing changes."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        file = validated_data(BankResultSerializer, request.data)["file"]
        applied = bank_results.apply_result(batch, file.name, file, self.user)
        return Response(BankResultSerializer(applied).data)


class OutcomeView(StaffView):
    @extend_schema(
        request=PaymentOutcomeSerializer, responses=api_responses({200: PaymentSerializer})
    )
    def put(self, request: Request, slug: str, payment_id: int) -> Response:
        """Mark one payment paid, failed or cancelled. One that is unsent can only be cancelled."""
        payment = get_object_or_404(Payment, campaign=self.campaign, pk=payment_id)
        ledger.mark_payment(
            payment, user=self.user, **validated_data(PaymentOutcomeSerializer, request.data)
        )
        return Response(
            PaymentSerializer(ledger.payments_of(payment.batch).get(pk=payment_id)).data
        )


class ClosingView(StaffView):
    @extend_schema(responses=api_responses({200: FellShortSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Speakers with some credit who did not qualify, the nearest first."""
        books = Books(self.campaign)
        describe = partial(closing.shortfall_rows, books)
        return self.paged(closing.fell_short(books), FellShortSerializer, describe)

    @extend_schema(request=SettlingSerializer, responses=api_responses({200: SettledSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """Once closed: settle with those of them who are not settled with yet."""
        how = validated_data(SettlingSerializer, request.data)
        return Response(closing.settle_short(self.campaign, self.user, **how)._asdict())


class ShortTeamsView(StaffView):
    @extend_schema(request=None, responses=api_responses({200: SettledSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """Once closed: pay in full those who qualified in a team that is not full."""
        return Response(closing.settle_short_teams(self.campaign, self.user)._asdict())


class SettlementView(StaffView):
    @extend_schema(request=SettlementSerializer, responses=api_responses({204: None}))
    def put(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """Once closed: set the least that one speaker gets."""
        speaker = get_object_or_404(self.campaign.speakers, uuid=speaker_id)
        closing.settle_one(
            speaker, validated_data(SettlementSerializer, request.data)["amount"], self.user
        )
        return Response(status=204)


class TeamView(StaffView):
    role = Role.Kind.VOLUNTEER

    def teams(self) -> QuerySet[Team]:
        return with_counts(visible_teams(self.user, self.campaign)).order_by("pk")


class TeamsView(TeamView):
    @extend_schema(responses=api_responses({200: TeamCountsSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """A volunteer's own team; for a coordinator, every team."""
        return self.paged(self.teams(), TeamCountsSerializer)


class TeamProgressView(TeamView):
    @extend_schema(responses=api_responses({200: TeamProgressSerializer}))
    def get(self, request: Request, slug: str, team_id: int) -> Response:
        """The invite link, where each speaker stands, and the volunteer's earnings."""
        team = get_object_or_404(self.teams(), pk=team_id)
        link, is_own = invite_link(request, team), team.volunteer_id == self.user.pk
        progress = {
            "team": team,
            "invite_link": link,
            "speakers": members_of(team, link),
            "currency": self.campaign.currency,
            "earnings": statements.earnings_of(team),
            "pay_link": absolute_url(request, payees.pay_path(team, request)) if is_own else None,
        }
        return Response(TeamProgressSerializer(progress).data)


def _find_payee(campaign: Campaign, which: dict[str, Any]) -> Payee:
    if payee := payees.find(campaign, which.get("speaker"), which.get("team"), which.get("staff")):
        return payee
    raise serializers.ValidationError(
        "Name a speaker, a team or a member of staff of this campaign."
    )
