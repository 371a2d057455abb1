from typing import Any
from uuid import UUID

from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.base import AnyMediaView
from collector.api.review.base import FILTERS, ReviewerView
from collector.api.review.shapes import ReviewCaseSerializer, ReviewRowSerializer
from collector.api.schema import answers, file_answers
from collector.api.staff import Pages
from collector.checks.review import listing
from collector.checks.review.cases import cases
from collector.checks.review.filters import Filter
from collector.recordings.playback import working_copy


class ListView(ReviewerView):
    @extend_schema(
        operation_id="review_recordings_list",
        parameters=FILTERS,
        responses=answers({200: ReviewRowSerializer(many=True)}),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Up to 10,000 recordings: oldest first for `status=held`, otherwise newest first."""
        pages = Pages()
        matching = listing.matching(self.reviewer, Filter.read(request.query_params))
        pks: Any = pages.paginate_queryset(matching, request)
        rows: Any = listing.rows(listing.load(pks))
        return pages.get_paginated_response(ReviewRowSerializer(rows, many=True).data)


class CaseView(ReviewerView):
    @extend_schema(responses=answers({200: ReviewCaseSerializer}))
    def get(self, request: Request, slug: str, uuid: UUID) -> Response:
        """One recording with its evidence. It is not claimed."""
        for case in cases(self.reviewer, [self.recording(uuid).pk]):
            return Response(ReviewCaseSerializer(case).data)
        raise Http404


class AudioView(AnyMediaView, ReviewerView):
    @extend_schema(responses=file_answers("audio/wav"))
    def get(self, request: Request, slug: str, uuid: UUID) -> HttpResponseBase:
        """The working copy, with Range support."""
        return working_copy(request, get_object_or_404(self.reviewer.audible(), uuid=uuid))
