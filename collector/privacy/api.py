"""Serves the API that downloads or erases a speaker's data, for them or for a coordinator.

Saving a transcript is here too, since marking a span as personal changes frozen releases.
"""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.models import User
from collector.campaigns.guards import StaffView, own_speaker
from collector.campaigns.models import Speaker
from collector.campaigns.roles import speakers_of
from collector.core.api import AnyMediaView, api_responses, caller, validated_data
from collector.core.refusals import Gone
from collector.core.views import absolute_url
from collector.payouts import details, payees
from collector.privacy import own_data, withdrawal
from collector.privacy.personal_spans import change_transcript
from collector.transcripts.api import (
    ChangeSerializer,
    DocumentParser,
    OpenTranscriptView,
    SavedSerializer,
)
from collector.transcripts.editing import Change


class WithdrawnSerializer(serializers.Serializer):
    pay_link = serializers.URLField(
        allow_null=True, help_text="Their page of pay, if money is still owed or on its way."
    )


download_schema = extend_schema(
    responses=api_responses({(200, "application/zip"): OpenApiTypes.BINARY})
)
withdrawal_schema = extend_schema(request=None, responses=api_responses({200: WithdrawnSerializer}))


class OwnDataView(AnyMediaView):
    @download_schema
    def get(self, request: Request, speaker_id: UUID) -> HttpResponseBase:
        """A zip of all that is held about this speaker, with every take as it was sent."""
        return own_data.download(own_speaker(request, speaker_id), speakers_of(caller(request)))


class OwnWithdrawalView(APIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # Before signing in, so that a client whose first answer was lost learns that it is done.
        if Speaker.objects.filter(uuid=kwargs["speaker_id"]).exclude(withdrawn_at=None).exists():
            raise Gone("withdrawn", _("This speaker has withdrawn."))
        super().initial(request, *args, **kwargs)

    @withdrawal_schema
    def post(self, request: Request, speaker_id: UUID) -> Response:
        """Erase this speaker for good. Earned pay stands. A user who holds no other goes."""
        return _withdraw(request, own_speaker(request, speaker_id), speakers_of(caller(request)))


class SpeakerDataView(AnyMediaView, StaffView):
    @download_schema
    def get(self, request: Request, slug: str, speaker_id: UUID) -> HttpResponseBase:
        """A zip of all that is held about any speaker, to pass on to them."""
        speaker = get_object_or_404(self.campaign.speakers, uuid=speaker_id)
        return own_data.download_as_coordinator(speaker, self.user)


class SpeakerWithdrawalView(StaffView):
    @withdrawal_schema
    def post(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """Erase any speaker, and all who are merged with them, for good. Earned pay stands."""
        speaker = get_object_or_404(self.campaign.speakers, uuid=speaker_id)
        return _withdraw(request, speaker, self.campaign.speakers.all(), self.user)


class TranscriptView(OpenTranscriptView):
    parser_classes = [DocumentParser]

    @extend_schema(request=ChangeSerializer, responses=api_responses({200: SavedSerializer}))
    def put(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Save, submit, approve, return or skip. 409 if `version` is not the latest."""
        pk = self.transcript(uuid).pk
        change = Change(**validated_data(ChangeSerializer, request.data))
        return Response(SavedSerializer(change_transcript(pk, self.reviewer, change)).data)


def _withdraw(
    request: Request, speaker: Speaker, within: QuerySet[Speaker], coordinator: User | None = None
) -> Response:
    """Withdraw the speaker, and return their pay link if money is due and the caller may see it."""
    holds_the_pay = within.filter(pk=speaker.person_id).exists()
    withdrawal.withdraw(speaker, within, coordinator)
    due = holds_the_pay and not details.is_settled(speaker)
    link = absolute_url(request, payees.pay_path(payees.person(speaker))) if due else None
    return Response({"pay_link": link})
