from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.review.base import FILTERS, ReviewerView
from collector.api.review.shapes import ReviewCaseSerializer
from collector.api.schema import answers
from collector.checks.review import claims
from collector.checks.review.cases import cases
from collector.checks.review.filters import Filter
from collector.checks.review.queue import Queue, passes_of


class ReviewWaitingSerializer(serializers.Serializer):
    held = serializers.IntegerField()
    second_opinions = serializers.IntegerField()
    spot_checks = serializers.IntegerField()
    passed = serializers.IntegerField()


class ReviewClaimsSerializer(serializers.Serializer):
    recordings = ReviewCaseSerializer(many=True)
    waiting = ReviewWaitingSerializer(help_text="Each count stops at 10,000.")


class ClaimsView(ReviewerView):
    @extend_schema(
        request=None, parameters=FILTERS, responses=answers({200: ReviewClaimsSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """The next recordings to review, kept for the caller for 15 minutes. Repeat to renew."""
        queue = Queue(self.reviewer, Filter.read(request.query_params))
        found = {"recordings": cases(self.reviewer, claims.fill(queue)), "waiting": queue.counts()}
        return Response(ReviewClaimsSerializer(found).data)

    @extend_schema(responses=answers({204: None}))
    def delete(self, request: Request, slug: str) -> Response:
        """Let go of the caller's claims."""
        claims.claims_of(self.reviewer).delete()
        return Response(status=204)


class PassView(ReviewerView):
    @extend_schema(request=None, responses=answers({204: None}))
    def post(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Leave a recording to other reviewers for a day."""
        claims.pass_on(self.reviewer, self.recording(uuid))
        return Response(status=204)

    @extend_schema(responses=answers({204: None}))
    def delete(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Undo a pass, and claim the recording again unless another reviewer has it."""
        claims.take_back(self.reviewer, self.recording(uuid))
        return Response(status=204)


class PassesView(ReviewerView):
    @extend_schema(responses=answers({204: None}))
    def delete(self, request: Request, slug: str) -> Response:
        """Bring back all that the caller passed."""
        passes_of(self.reviewer).delete()
        return Response(status=204)
