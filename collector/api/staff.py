"""What the endpoints for volunteers, reviewers and coordinators share."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from accounts.models import User
from accounts.permissions import IsAccount
from collector.api.base import caller
from collector.campaigns.access import campaigns_of
from collector.campaigns.models import Campaign, Role


class Pages(LimitOffsetPagination):
    default_limit = 100
    max_limit = 500


class StaffView(APIView):
    """Its path holds a slug. Without `role` in that campaign, the campaign does not exist."""

    permission_classes = [IsAccount]
    pagination_class = Pages
    role: str = Role.Kind.COORDINATOR
    campaign: Campaign
    user: User

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.user = caller(request)
        self.campaign = get_object_or_404(campaigns_of(self.user, self.role), slug=kwargs["slug"])

    def paged(self, rows: Any, serializer: type[Serializer]) -> Response:
        pages = Pages()
        page: Any = pages.paginate_queryset(rows, self.request)
        return pages.get_paginated_response(serializer(page, many=True).data)
