"""Who holds a role in a campaign."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.schema import answers
from collector.api.staff import StaffView
from collector.campaigns import roles


class RoleSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    role = serializers.CharField(source="kind")
    name = serializers.CharField(source="user")
    email = serializers.EmailField(source="user.email", allow_null=True)


class RolesView(StaffView):
    @extend_schema(responses=answers({200: RoleSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's coordinators, reviewers and volunteers."""
        return self.paged(self.campaign.roles.select_related("user").order_by("pk"), RoleSerializer)


class RoleView(StaffView):
    @extend_schema(responses=answers({204: None}))
    def delete(self, request: Request, slug: str, role_id: int) -> Response:
        """Remove a role. A volunteer keeps what they earned."""
        roles.remove(get_object_or_404(self.campaign.roles, pk=role_id), self.user)
        return Response(status=204)
