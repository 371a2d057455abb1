from functools import cached_property
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter

from collector.api.staff import StaffView
from collector.campaigns.models import Role
from collector.checks.review.reviewer import Reviewer
from collector.recordings.decisions import TAGS
from collector.recordings.evidence import FLAGS
from collector.recordings.models import Recording

FILTERS = [
    OpenApiParameter("status", enum=Recording.Status.values),
    OpenApiParameter("flag", enum=FLAGS),
    OpenApiParameter("tag", enum=list(TAGS)),
    OpenApiParameter("speaker", description="A pseudonym, or its number."),
]


class ReviewerView(StaffView):
    role = Role.Kind.REVIEWER

    @cached_property
    def reviewer(self) -> Reviewer:
        return Reviewer(self.campaign, self.user)

    def recording(self, uuid: UUID) -> Recording:
        return get_object_or_404(self.reviewer.reviewable(), uuid=uuid)
