"""Serves the review API: claims, passes, cases, decisions, second opinions and agreement."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns import ids
from collector.campaigns.guards import StaffView
from collector.campaigns.models import Role
from collector.core.api import AnyMediaView, api_responses, file_responses, validated_data
from collector.core.paging import ApiPagination
from collector.recordings.decisions import TAGS
from collector.recordings.models import Recording
from collector.recordings.playback import working_copy_response
from collector.review import agreement, cases, queue, verdicts
from collector.review.filters import Filter
from collector.review.reviewer import Reviewer
from collector.review.serializers import (
    ReviewAgreementSerializer,
    ReviewCaseSerializer,
    ReviewClaimsSerializer,
    ReviewDecisionSerializer,
    ReviewDisagreementSerializer,
    ReviewOpinionSerializer,
    ReviewOutcomesSerializer,
    ReviewRowSerializer,
    ReviewVersionSerializer,
)
from qc.flags import ON_RECORDINGS

FILTERS = [
    OpenApiParameter("status", enum=Recording.Status.values),
    OpenApiParameter("flag", enum=ON_RECORDINGS),
    OpenApiParameter("tag", enum=list(TAGS)),
    OpenApiParameter("language", description="Its code or its name."),
    OpenApiParameter("speaker", description="A pseudonym, or its number."),
    OpenApiParameter("id", description="A recording's UUID or release id, or a clip's id."),
]


class ReviewerView(StaffView):
    role = Role.Kind.REVIEWER

    @cached_property
    def reviewer(self) -> Reviewer:
        return Reviewer(self.campaign, self.user)

    def recording(self, uuid: UUID) -> Recording:
        return get_object_or_404(self.reviewer.reviewable(), uuid=uuid)


class ClaimsView(ReviewerView):
    @extend_schema(
        request=None, parameters=FILTERS, responses=api_responses({200: ReviewClaimsSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """The next recordings to review, kept for the caller for 15 minutes. Repeat to renew."""
        waiting = queue.Queue(self.reviewer, Filter.parse(request.query_params))
        claimed = cases.describe(self.reviewer, queue.fill_claims(waiting))
        found = {"recordings": claimed, "waiting": waiting.counts()}
        return Response(ReviewClaimsSerializer(found).data)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str) -> Response:
        """Let go of the caller's claims."""
        queue.claims_of(self.reviewer).delete()
        return Response(status=204)


class PassView(ReviewerView):
    @extend_schema(request=None, responses=api_responses({204: None}))
    def post(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Leave a recording to other reviewers for a day."""
        queue.pass_recording(self.reviewer, self.recording(uuid))
        return Response(status=204)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Undo a pass, and claim the recording again unless another reviewer has it."""
        queue.undo_pass(self.reviewer, self.recording(uuid))
        return Response(status=204)


class PassesView(ReviewerView):
    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str) -> Response:
        """Bring back all that the caller passed."""
        queue.passes_of(self.reviewer).delete()
        return Response(status=204)


class ListView(ReviewerView):
    @extend_schema(
        operation_id="review_recordings_list",
        parameters=FILTERS,
        responses=api_responses({200: ReviewRowSerializer(many=True)}),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Up to 10,000 recordings: oldest first for `status=held`, otherwise newest first."""
        pages = ApiPagination()
        matching = cases.matching_ids(self.reviewer, Filter.parse(request.query_params))
        pks: Any = pages.paginate_queryset(matching, request)
        rows: Any = cases.rows(cases.load(pks))
        return pages.get_paginated_response(ReviewRowSerializer(rows, many=True).data)


class CaseView(ReviewerView):
    @extend_schema(responses=api_responses({200: ReviewCaseSerializer}))
    def get(self, request: Request, slug: str, uuid: UUID) -> Response:
        """One recording with its evidence. It is not claimed."""
        for case in cases.describe(self.reviewer, [self.recording(uuid).pk]):
            return Response(ReviewCaseSerializer(case).data)
        raise Http404


class AudioView(AnyMediaView, ReviewerView):
    @extend_schema(responses=file_responses("audio/wav"))
    def get(self, request: Request, slug: str, uuid: UUID) -> HttpResponseBase:
        """The working copy, with Range support."""
        return working_copy_response(request, get_object_or_404(self.reviewer.audible(), uuid=uuid))


class DecisionsView(ReviewerView):
    @extend_schema(
        request=ReviewDecisionSerializer, responses=api_responses({201: ReviewOutcomesSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """Decide all of these recordings, or none: 409 if one was decided since its `version`.

        Sending the same verdict again gives the same answer.
        """
        given = validated_data(ReviewDecisionSerializer, request.data)
        seen = {
            ids.recording_uuid(self.campaign, one["id"]): one["version"]
            for one in given.pop("recordings")
        }
        outcomes = verdicts.decide(self.reviewer, seen, **given)
        return Response(ReviewOutcomesSerializer({"recordings": outcomes}).data, 201)


class SecondOpinionView(ReviewerView):
    @extend_schema(request=ReviewOpinionSerializer, responses=api_responses({204: None}))
    def post(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Answer a `second_opinion` task. The status stays as it is."""
        recording = self.recording(uuid)
        verdicts.give_opinion(
            self.reviewer, recording, **validated_data(ReviewOpinionSerializer, request.data)
        )
        return Response(status=204)


class UndoView(ReviewerView):
    @extend_schema(request=ReviewVersionSerializer, responses=api_responses({204: None}))
    def post(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Take back the caller's second opinion or decision, and claim the recording again."""
        recording = self.recording(uuid)
        version = validated_data(ReviewVersionSerializer, request.data)["version"]
        verdicts.undo(self.reviewer, recording, version)
        return Response(status=204)


class AgreementView(StaffView):
    @extend_schema(responses=api_responses({200: ReviewAgreementSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """How often each reviewer and a second listener gave the same verdict."""
        return self.paged(agreement.per_reviewer(self.campaign), ReviewAgreementSerializer)


class DisagreementsView(StaffView):
    @extend_schema(responses=api_responses({200: ReviewDisagreementSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Second opinions that differ from the standing decision. Deciding again settles one."""
        return self.paged(agreement.disagreements(self.campaign), ReviewDisagreementSerializer)
