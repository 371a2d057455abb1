"""Serves the endpoints for a campaign's roles and invitations.

Coordinators make invitations, and an account accepts one. The serializer of a stimulus is here too,
since the recorder's and the transcribers' endpoints share it.
"""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.permissions import IsAccount
from collector.campaigns import invitations, roles
from collector.campaigns.guards import StaffView
from collector.campaigns.invitation_sheets import invite_from_sheet
from collector.campaigns.invitations import working_link
from collector.campaigns.languages import MOST_LANGUAGES
from collector.campaigns.models import Invitation, Role
from collector.core.api import StrictSerializer, api_responses, caller, validated_data
from collector.core.paging import ApiPagination
from stimuli.models import Stimulus


class RoleSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    role = serializers.CharField(source="kind")
    name = serializers.CharField(source="user")
    email = serializers.EmailField(source="user.email", allow_null=True)
    languages = serializers.ListField(child=serializers.CharField(), help_text="Empty for all.")


class RoleLanguagesSerializer(StrictSerializer):
    languages = serializers.ListField(
        child=serializers.CharField(), max_length=MOST_LANGUAGES, help_text="Empty for all."
    )


class InviteeSerializer(serializers.Serializer):
    name = serializers.CharField()
    role = serializers.ChoiceField(Role.Kind.choices)
    email = serializers.CharField(required=False, allow_blank=True)
    phone = serializers.CharField(required=False, allow_blank=True)
    languages = serializers.ListField(
        child=serializers.CharField(),
        max_length=MOST_LANGUAGES,
        required=False,
        help_text="A reviewer's. Default: all.",
    )


class InvitationSerializer(InviteeSerializer):
    id = serializers.IntegerField()
    expires_at = serializers.DateTimeField()
    link = serializers.URLField(allow_null=True, help_text="Null once expired or revoked.")


class InvitationSheetSerializer(serializers.Serializer):
    sheet = serializers.FileField()
    role = serializers.ChoiceField(Role.Kind.choices, default=Role.Kind.VOLUNTEER.value)


class InvitedSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    already_invited = serializers.IntegerField()
    columns = serializers.ListField(child=serializers.CharField())
    problems = serializers.ListField(child=serializers.CharField())


class AcceptedInvitationSerializer(serializers.Serializer):
    campaign = serializers.SlugField()
    role = serializers.CharField()
    team = serializers.IntegerField(allow_null=True)


class StimulusSerializer(serializers.Serializer):
    """No name, category or caption: they would put words in the speaker's mouth."""

    id = serializers.IntegerField()
    kind = serializers.ChoiceField(Stimulus.Kind.choices)
    url = serializers.CharField(allow_null=True, help_text="A picture's path on this server.")
    text = serializers.CharField(
        help_text="A question, or a sentence to read. A starter question follows Accept-Language.",
    )

    def to_representation(self, stimulus: Any) -> dict[str, Any]:
        # Written out, since each take's phone asks for thirty.
        text = stimulus.shown_text
        return {"id": stimulus.pk, "kind": stimulus.kind, "url": stimulus.url, "text": text}


class RolesView(StaffView):
    @extend_schema(responses=api_responses({200: RoleSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's coordinators, reviewers and volunteers."""
        return self.paged(self.campaign.roles.select_related("user").order_by("pk"), RoleSerializer)


class RoleView(StaffView):
    @extend_schema(request=RoleLanguagesSerializer, responses=api_responses({200: RoleSerializer}))
    def patch(self, request: Request, slug: str, role_id: int) -> Response:
        """Set the languages that a reviewer works in."""
        role = get_object_or_404(self.campaign.roles, pk=role_id)
        named = validated_data(RoleLanguagesSerializer, request.data)["languages"]
        roles.set_languages(role, self.user, named)
        return Response(RoleSerializer(role).data)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str, role_id: int) -> Response:
        """Remove a role. A volunteer keeps what they earned."""
        roles.remove(get_object_or_404(self.campaign.roles, pk=role_id), self.user)
        return Response(status=204)


class InvitationsView(StaffView):
    @extend_schema(responses=api_responses({200: InvitationSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Invitations that nobody has accepted yet."""
        pages = ApiPagination()
        page = pages.paginate_queryset(invitations.unaccepted(self.campaign), request) or []
        rows = [_invitation_fields(request, each) for each in page]
        return pages.get_paginated_response(InvitationSerializer(rows, many=True).data)

    @extend_schema(
        request=InviteeSerializer,
        responses=api_responses({201: InvitationSerializer, 200: InvitationSerializer}),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Invite one person. Sending it again gives the same link."""
        person = invitations.validate_invitee(**validated_data(InviteeSerializer, request.data))
        invitation, is_new = invitations.invite(self.campaign, self.user, person)
        return Response(
            InvitationSerializer(_invitation_fields(request, invitation)).data,
            201 if is_new else 200,
        )


class InvitationSheetView(StaffView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=InvitationSheetSerializer, responses=api_responses({200: InvitedSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """Invite everyone in a CSV or xlsx sheet. `role` is for rows that name none."""
        given = validated_data(InvitationSheetSerializer, request.data)
        sheet = given["sheet"]
        outcome = invite_from_sheet(self.campaign, self.user, sheet.name, sheet, given["role"])
        return Response(InvitedSerializer(outcome).data)


class InvitationLinkView(StaffView):
    @extend_schema(request=None, responses=api_responses({200: InvitationSerializer}))
    def post(self, request: Request, slug: str, invitation_id: int) -> Response:
        """Renew: a new link replaces the earlier one."""
        invitation = get_object_or_404(self.campaign.invitations, pk=invitation_id)
        invitations.renew(invitation, self.user)
        return Response(InvitationSerializer(_invitation_fields(request, invitation)).data)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str, invitation_id: int) -> Response:
        """Revoke the link."""
        invitation = get_object_or_404(self.campaign.invitations, pk=invitation_id)
        invitations.revoke(invitation, self.user)
        return Response(status=204)


class AcceptView(APIView):
    permission_classes = [IsAccount]

    @extend_schema(request=None, responses=api_responses({200: AcceptedInvitationSerializer}))
    def post(self, request: Request, key: str) -> Response:
        """Accept an invitation. `key` is the last part of its link."""
        invitation = invitations.accept(key, caller(request))
        team = roles.team_of(invitation)
        slug = invitation.campaign.slug
        return Response({"campaign": slug, "role": invitation.kind, "team": team and team.pk})


def _invitation_fields(request: Request, invitation: Invitation) -> dict[str, Any]:
    extra = {"role": invitation.kind, "link": working_link(request, invitation)}
    return vars(invitation) | extra
