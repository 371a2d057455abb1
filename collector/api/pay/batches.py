from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.base import AnyMediaView, read
from collector.api.pay.paging import described_page
from collector.api.pay.shapes import OwedSerializer, PaymentSerializer, money
from collector.api.schema import answers
from collector.api.staff import StaffView
from collector.payouts import bank_files, batches, ledger, listing, results
from collector.payouts.models import Payment


class BatchApprovalSerializer(serializers.Serializer):
    digest = serializers.CharField(help_text="Stands for exactly these sums and details.")


class NextBatchSerializer(BatchApprovalSerializer):
    total = money()
    left_over = serializers.IntegerField(help_text="Payees who are ready for later batches.")
    payments = OwedSerializer(many=True)


class BatchSerializer(serializers.Serializer):
    number = serializers.IntegerField(source="batch.number")
    currency = serializers.CharField(source="batch.currency")
    approved_at = serializers.DateTimeField(source="batch.approved_at")
    total = money()
    in_flight = money()
    paid = money()
    failed = money()


class BankFormatSerializer(serializers.Serializer):
    format = serializers.CharField(default="xlsx", help_text=", ".join(bank_files.KINDS))


class BankResultSerializer(serializers.Serializer):
    file = serializers.FileField(write_only=True, help_text="reference, amount and status.")
    paid = serializers.IntegerField(read_only=True)
    failed = serializers.IntegerField(read_only=True)
    already_known = serializers.IntegerField(read_only=True)
    in_flight = serializers.IntegerField(read_only=True)


class PaymentOutcomeSerializer(serializers.Serializer):
    outcome = serializers.CharField(help_text="paid or failed.")
    correcting = serializers.BooleanField(default=False, help_text="To reverse an outcome.")


class NextBatchView(StaffView):
    @extend_schema(responses=answers({200: NextBatchSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """The batch that would be approved now."""
        proposal = batches.next_batch(self.campaign)
        shown = {
            "digest": proposal.digest,
            "total": proposal.total,
            "left_over": proposal.left_over,
            "payments": listing.rows(list(proposal.amounts), proposal.amounts),
        }
        return Response(NextBatchSerializer(shown).data)


class BatchesView(StaffView):
    @extend_schema(responses=answers({200: BatchSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The approved batches, the newest first."""
        newest_first = self.campaign.batches.order_by("-number")
        return described_page(request, newest_first, listing.batch_rows, BatchSerializer)

    @extend_schema(request=BatchApprovalSerializer, responses=answers({201: BatchSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """Approve the next batch. 409 if it is no longer the one that was shown."""
        digest = read(BatchApprovalSerializer, request.data)["digest"]
        batch = batches.approve(self.campaign, digest, self.user)
        return Response(BatchSerializer(listing.batch_rows([batch])[0]).data, 201)


class PaymentsView(StaffView):
    @extend_schema(responses=answers({200: PaymentSerializer(many=True)}))
    def get(self, request: Request, slug: str, number: int) -> Response:
        """A batch's payments."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        return self.paged(ledger.payments_of(batch), PaymentSerializer)


class DownloadView(AnyMediaView, StaffView):
    @extend_schema(
        request=BankFormatSerializer, responses=answers({(200, "*/*"): OpenApiTypes.BINARY})
    )
    def post(self, request: Request, slug: str, number: int) -> HttpResponse:
        """The payments in flight, as a file for the bank. They then count as sent."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        kind = read(BankFormatSerializer, request.data)["format"]
        file = bank_files.download(batch, kind, self.user)
        return HttpResponse(file.content, headers=file.headers)


class PaidView(StaffView):
    @extend_schema(request=None, responses=answers({200: BatchSerializer}))
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Mark every payment in flight as paid."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        ledger.mark_paid(batch, self.user)
        return Response(BatchSerializer(listing.batch_rows([batch])[0]).data)


class ResultView(StaffView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=BankResultSerializer, responses=answers({200: BankResultSerializer}))
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Upload the bank's result. If any line is in doubt, nothing changes."""
        batch = get_object_or_404(self.campaign.batches, number=number)
        file = read(BankResultSerializer, request.data)["file"]
        applied = results.apply_result(batch, file.name, file, self.user)
        return Response(BankResultSerializer(applied).data)


class OutcomeView(StaffView):
    @extend_schema(request=PaymentOutcomeSerializer, responses=answers({200: PaymentSerializer}))
    def put(self, request: Request, slug: str, payment_id: int) -> Response:
        """Mark one payment paid or failed."""
        payment = get_object_or_404(Payment, campaign=self.campaign, pk=payment_id)
        ledger.mark(payment, user=self.user, **read(PaymentOutcomeSerializer, request.data))
        return Response(PaymentSerializer(payment).data)
