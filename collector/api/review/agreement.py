from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.review.shapes import ReviewVerdictSerializer
from collector.api.schema import answers
from collector.api.staff import StaffView
from collector.checks.review import agreement


class ReviewAgreementSerializer(serializers.Serializer):
    reviewer = serializers.CharField(source="user")
    decided = serializers.IntegerField()
    rejected = serializers.IntegerField()
    compared = serializers.IntegerField(help_text="Times as either the first or second listener.")
    agreed = serializers.IntegerField()


class ReviewSideSerializer(ReviewVerdictSerializer):
    reviewer = serializers.CharField(source="user")


class ReviewDisagreementSerializer(serializers.Serializer):
    recording = serializers.UUIDField(source="decision.recording.uuid")
    decision = ReviewSideSerializer()
    second_opinion = ReviewSideSerializer(source="*")


class AgreementView(StaffView):
    @extend_schema(responses=answers({200: ReviewAgreementSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """How often each reviewer and a second listener gave the same verdict."""
        return self.paged(agreement.per_reviewer(self.campaign), ReviewAgreementSerializer)


class DisagreementsView(StaffView):
    @extend_schema(responses=answers({200: ReviewDisagreementSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Second opinions that differ from the standing decision. Deciding again settles one."""
        return self.paged(agreement.disagreements(self.campaign), ReviewDisagreementSerializer)
