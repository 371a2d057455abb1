"""Finds the campaign or speaker that a request names, if the caller may reach it.

Anything else is "not found", so that its existence stays private too.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from accounts.models import User
from accounts.permissions import IsAccount
from collector.campaigns import ids
from collector.campaigns.models import Campaign, Role, Speaker
from collector.campaigns.roles import campaigns_of
from collector.core import sql
from collector.core.api import caller
from collector.core.columns import Columns
from collector.core.paging import ApiPagination
from collector.core.views import View, staff_page, visitor

# What a take's requests use. A campaign's questions alone can be many kilobytes.
SPEAKER = Columns(
    Speaker,
    "speaker",
    *("uuid", "campaign", "user", "terms", "team", "merged_into", "language", "gender", "answers"),
    *("joined_at", "last_take_at", "paused_at", "ran_out_at"),
)
CAMPAIGN = Columns(Campaign, "campaign", "state", "currency", "rule_values", "mix")
# One of `roles.speakers_of`.
OWN_SPEAKER = f"""
    SELECT {SPEAKER}, {CAMPAIGN} FROM campaigns_speaker speaker
    JOIN campaigns_campaign campaign ON campaign.id = speaker.campaign_id
    WHERE speaker.uuid = %s AND (speaker.user_id = %s OR EXISTS (
        SELECT 1 FROM campaigns_access
        WHERE speaker_id = speaker.id AND user_id = %s AND (%s OR NOT sends_only)
    ))
"""


class StaffView(APIView):
    """Its path holds a slug. Without `role` in that campaign, the campaign does not exist."""

    permission_classes = [IsAccount]
    pagination_class = ApiPagination
    role: str = Role.Kind.COORDINATOR
    campaign: Campaign
    user: User

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.user = caller(request)
        self.campaign = get_object_or_404(campaigns_of(self.user, self.role), slug=kwargs["slug"])
        # DRF goes on to call the handler with this very dictionary.
        self.kwargs.update(ids.with_uuids(self.campaign, kwargs))

    def paged(
        self, rows: Any, serializer: type[Serializer], describe: Callable[[Any], Any] = list
    ) -> Response:
        """Answer with one page of `rows`. Only that page is given to `describe` to look up."""
        pages = ApiPagination()
        page = describe(pages.paginate_queryset(rows, self.request))
        return pages.get_paginated_response(serializer(page, many=True).data)


def role_required(kind: str) -> Callable[[View], View]:
    """Guard a page with a role, and pass its view the campaign in place of the slug."""

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **parts: Any) -> HttpResponseBase:
            campaign = get_object_or_404(campaigns_of(visitor(request), kind), slug=slug)
            return view(request, campaign, **ids.with_uuids(campaign, parts))

        return staff_page(guarded)

    return guard


def published_campaign(slug: str) -> Campaign:
    """Return a campaign that anyone may see: one that is no longer a draft."""
    return get_object_or_404(Campaign.objects.exclude(state=Campaign.State.DRAFT), slug=slug)


def own_speaker(request: Request, uuid: UUID, *, to_send: bool = False) -> Speaker:
    """Return the caller's speaker with this id. `to_send` allows one who has left the phone."""
    user = caller(request).pk
    for row in sql.rows(OWN_SPEAKER, uuid, user, user, to_send):
        speaker = SPEAKER.first(row)
        speaker.campaign = CAMPAIGN.last(row)
        return speaker
    raise Http404("No Speaker matches the given query.")
