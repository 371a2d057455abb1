"""Serves the API that creates a campaign, reads and changes its settings, and uploads stimuli."""

import io
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.permissions import IsAccount
from collector.campaign_files import applying, keys, toml_text
from collector.campaign_files.attachments import Attachments
from collector.campaign_files.showing import settings_of
from collector.campaigns import pool_uploads
from collector.campaigns.guards import StaffView
from collector.campaigns.models import Campaign, Role
from collector.campaigns.roles import campaigns_of, may_create_campaigns
from collector.core.api import StrictSerializer, api_responses, caller, validated_data
from collector.core.paging import ApiPagination
from collector.core.parsers import SmallJSONParser
from collector.core.refusals import Conflict, NotAllowed, Refusal

SETTINGS_BODY = {
    "application/json": keys.schema(),
    "multipart/form-data": {
        "type": "object",
        "properties": {"settings": {"type": "string", "description": "The settings, as JSON."}},
        "required": ["settings"],
        "additionalProperties": {"type": "string", "format": "binary"},
    },
}


class SettingsParser(SmallJSONParser):
    max_bytes = toml_text.MAX_BYTES


class CampaignRowSerializer(serializers.Serializer):
    slug = serializers.CharField()
    name = serializers.CharField()
    state = serializers.CharField()


class ApplyOptionsSerializer(StrictSerializer):
    confirm = serializers.BooleanField(default=False, help_text="Go ahead despite any warnings.")
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would change.")


class AppliedSerializer(serializers.Serializer):
    applied = serializers.BooleanField(help_text="False for a dry run.")
    changes = serializers.ListField(child=serializers.CharField(), help_text="As in the log.")
    warnings = serializers.ListField(
        child=serializers.CharField(), help_text="What they mean for people who have joined."
    )
    notes = serializers.ListField(child=serializers.CharField())


class StimuliUploadSerializer(StrictSerializer):
    source = serializers.FileField(help_text="A zip, a sheet or a text file.")  # type: ignore[assignment]
    captions = serializers.FileField(required=False)
    sample = serializers.IntegerField(min_value=1, max_value=10**6, required=False)
    kind = serializers.RegexField(
        "^(question|sentence)$", required=False, help_text="What a text file holds."
    )
    language = serializers.CharField(
        max_length=60, required=False, help_text="Of the rows that name none."
    )


class StimuliImportSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    outcome = serializers.CharField(allow_blank=True, help_text="Empty until it has ended.")
    problems = serializers.ListField(child=serializers.CharField(), help_text="What was left out.")
    created_at = serializers.DateTimeField()


class CampaignsView(APIView):
    permission_classes = [IsAccount]
    pagination_class = ApiPagination
    parser_classes = [SettingsParser, MultiPartParser]

    @extend_schema(responses=api_responses({200: CampaignRowSerializer(many=True)}))
    def get(self, request: Request) -> Response:
        """The campaigns that the caller coordinates."""
        pages, own = ApiPagination(), campaigns_of(caller(request), Role.Kind.COORDINATOR)
        page: Any = pages.paginate_queryset(
            own.order_by("pk").values("slug", "name", "state"), request
        )
        return pages.get_paginated_response(CampaignRowSerializer(page, many=True).data)

    @extend_schema(
        request=SETTINGS_BODY,
        parameters=[ApplyOptionsSerializer],
        responses=api_responses({200: AppliedSerializer, 201: AppliedSerializer}),
    )
    def post(self, request: Request) -> Response:
        """Create a campaign, with the caller as its coordinator. 409 if its slug is taken."""
        if not may_create_campaigns(caller(request)):
            raise NotAllowed("not_a_coordinator", "Only a coordinator can create a campaign.")
        document = _document(request)
        if Campaign.objects.filter(slug=(slug := applying.slug_of(document))).exists():
            raise Conflict("exists", f"There is already a campaign {slug}.")
        outcome = _apply(request, None, document)
        return Response(asdict(outcome), 201 if outcome.applied else 200)


class SettingsView(StaffView):
    parser_classes = [SettingsParser, MultiPartParser]

    @extend_schema(responses=api_responses({200: keys.schema()}))
    def get(self, request: Request, slug: str) -> Response:
        """The settings, under the keys of a campaign file."""
        settings = settings_of(self.campaign)
        pay = {k: str(v) if isinstance(v, Decimal) else v for k, v in settings["pay"].items()}
        return Response(settings | {"pay": pay})

    @extend_schema(
        request=SETTINGS_BODY,
        parameters=[ApplyOptionsSerializer],
        responses=api_responses({200: AppliedSerializer}),
    )
    def patch(self, request: Request, slug: str) -> Response:
        """Change the settings that are given, or none. 409 `unconfirmed` gives a preview."""
        return Response(asdict(_apply(request, self.campaign, _document(request))))


class ImportsView(StaffView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=api_responses({200: StimuliImportSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The uploads of stimuli, oldest first."""
        return self.paged(self.campaign.imports.order_by("pk"), StimuliImportSerializer)

    @extend_schema(
        request=StimuliUploadSerializer, responses=api_responses({202: StimuliImportSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """Upload stimuli, which a worker adds to the pool. Only what is new is added."""
        asked = validated_data(StimuliUploadSerializer, request.data)
        started = pool_uploads.start_import(self.campaign, self.user, **asked)
        return Response(StimuliImportSerializer(started).data, 202)


class ImportView(StaffView):
    @extend_schema(responses=api_responses({200: StimuliImportSerializer}))
    def get(self, request: Request, slug: str, import_id: int) -> Response:
        """One upload. Ask again until it has an `outcome`."""
        upload = get_object_or_404(self.campaign.imports, pk=import_id)
        return Response(StimuliImportSerializer(upload).data)


def _document(request: Request) -> Any:
    """Return the settings: the body, or the field `settings` where files come with them."""
    if not request.content_type.startswith("multipart/"):
        return request.data if request.content_type else {}
    if not (sent := request.POST.get("settings") or request.FILES.get("settings")):
        raise Refusal("invalid", "Send the settings as JSON, in the field settings.")
    return SettingsParser().parse(io.BytesIO(sent.encode()) if isinstance(sent, str) else sent)


def _apply(request: Request, campaign: Campaign | None, document: Any) -> applying.Outcome:
    options = validated_data(ApplyOptionsSerializer, request.query_params.dict())
    return applying.apply(
        campaign,
        caller(request),
        document,
        Attachments(uploads=request.FILES),
        confirmed=options["confirm"],
        dry_run=options["dry_run"],
    )
