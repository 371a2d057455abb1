"""Serves the speaker's API: joining, consent, teams, stimuli, takes and progress.

The recorder page and native apps use the same endpoints.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.http.response import HttpResponseBase
from django.utils import translation
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import APIException
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import tokens
from accounts.models import User
from collector.campaigns import consent, languages, teams
from collector.campaigns.guards import own_speaker, published_campaign
from collector.campaigns.joining import Application, Profile, join, user_for
from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.roles import speakers_of
from collector.core.api import (
    AnyMediaView,
    api_responses,
    caller,
    file_responses,
    represented,
    validated_data,
)
from collector.core.language import interface_for
from collector.core.limits.rates import address_of
from collector.listening import draws
from collector.privacy.deletion import delete_take
from collector.recorder import upload
from collector.recorder.description import describe
from collector.recorder.feedback import (
    all_feedback,
    feedback_for,
    find_feedback,
    find_take,
    progress_of,
)
from collector.recorder.serializers import (
    AgreementSerializer,
    AwaitedSerializer,
    CampaignSerializer,
    InviteSerializer,
    JoinedSerializer,
    JoinSerializer,
    OfferSerializer,
    ProgressSerializer,
    RecordingSerializer,
    SkipSerializer,
    SpeakerSerializer,
    TakeSerializer,
    TeamNameSerializer,
    WantedLanguageSerializer,
    WantedSerializer,
)
from collector.recorder.sign_in.phones import described
from collector.recordings import assignment
from collector.recordings.models import Recording
from collector.recordings.playback import file_response, working_copy_response

FORM_OVERHEAD_BYTES = 100_000


class CampaignView(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(
        parameters=[WantedLanguageSerializer], responses=api_responses({200: CampaignSerializer})
    )
    def get(self, request: Request, slug: str) -> Response:
        """What someone needs to know, and to answer, before joining."""
        campaign = published_campaign(slug)
        wanted = validated_data(WantedLanguageSerializer, request.query_params)["language"]
        language = languages.find(campaign, wanted) if wanted else campaign.first_language
        _default_to_spoken(request, campaign, language.code)
        return Response(CampaignSerializer(describe(campaign, language)).data)


class SpeakersView(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses=api_responses({200: SpeakerSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The caller's own speakers in this campaign."""
        campaign = published_campaign(slug)
        if not request.user.is_authenticated:
            self.permission_denied(request)
        speakers = described(speakers_of(caller(request)).filter(campaign=campaign))
        return Response(SpeakerSerializer(speakers, many=True).data)

    @extend_schema(
        request=JoinSerializer,
        responses=api_responses({201: JoinedSerializer, 200: JoinedSerializer}),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Join as a speaker. This creates a guest if nobody is signed in."""
        campaign = published_campaign(slug)
        fields = validated_data(JoinSerializer, request.data)
        profile = Profile(**{name: fields.pop(name) for name in Profile.__dataclass_fields__})
        application = Application(profile, address=address_of(request), **fields)
        _default_to_spoken(request, campaign, languages.chosen(campaign, application.language).code)
        user = caller(request) if request.user.is_authenticated else None
        speaker, is_new = join(campaign, user, application)
        token = tokens.issue(cast(User, speaker.user) if is_new else user_for(speaker, user))
        joined = {"id": speaker.uuid, "token": token, "team": speaker.team and speaker.team.name}
        return Response(joined, 201 if is_new else 200)


class ConsentsView(APIView):
    @extend_schema(request=AgreementSerializer, responses=api_responses({204: None}))
    def post(self, request: Request, speaker_id: UUID) -> Response:
        """Agree to the campaign's current consent text."""
        speaker = own_speaker(request, speaker_id)
        _default_to_spoken(request, speaker.campaign, speaker.language)
        consent.agree(speaker, validated_data(AgreementSerializer, request.data)["version"])
        return Response(status=204)


class TeamView(APIView):
    @extend_schema(request=InviteSerializer, responses=api_responses({200: TeamNameSerializer}))
    def put(self, request: Request, speaker_id: UUID) -> Response:
        """Join a volunteer's team by its code."""
        speaker = own_speaker(request, speaker_id)
        invite = validated_data(InviteSerializer, request.data)["invite"]
        team = teams.team_for(speaker.campaign, invite, address_of(request))
        with transaction.atomic():
            teams.add_to_team(speaker, team)
            draws.void_own_team_passes(speaker)
        return Response({"team": team.name})


class StimuliView(APIView):
    @extend_schema(
        parameters=[WantedSerializer], responses=api_responses({200: OfferSerializer(many=True)})
    )
    def get(self, request: Request, speaker_id: UUID) -> Response:
        """The next few stimuli. Each stays in the list until it is recorded or skipped."""
        speaker = own_speaker(request, speaker_id)
        assignment.require_may_record(speaker)
        wanted = validated_data(WantedSerializer, request.query_params)
        choose = assignment.skipped_entries if wanted["skipped"] else assignment.next_entries
        return Response(
            [represented(OfferSerializer, it) for it in choose(speaker, wanted["count"])]
        )


class SkipsView(APIView):
    @extend_schema(request=SkipSerializer, responses=api_responses({204: None}))
    def post(self, request: Request, speaker_id: UUID) -> Response:
        """Pass over a stimulus."""
        speaker = own_speaker(request, speaker_id)
        assignment.skip(speaker, validated_data(SkipSerializer, request.data)["stimulus"])
        return Response(status=204)


class ReportsView(APIView):
    @extend_schema(request=SkipSerializer, responses=api_responses({204: None}))
    def post(self, request: Request, speaker_id: UUID) -> Response:
        """Report a stimulus as unsuitable. This speaker never gets it again."""
        speaker = own_speaker(request, speaker_id)
        assignment.skip(
            speaker, validated_data(SkipSerializer, request.data)["stimulus"], report=True
        )
        return Response(status=204)


class RecordingsView(APIView):
    @extend_schema(
        operation_id="speakers_recordings_list",
        responses=api_responses({200: RecordingSerializer(many=True)}),
    )
    def get(self, request: Request, speaker_id: UUID) -> Response:
        """Every take of this speaker, newest first."""
        takes = all_feedback(own_speaker(request, speaker_id), caller(request))
        return Response(RecordingSerializer(takes, many=True).data)


class AudioView(AnyMediaView):
    @extend_schema(
        parameters=[OpenApiParameter("original", bool, description="As sent, rather than WAV.")],
        responses=file_responses("audio/*", "application/octet-stream"),
    )
    def get(self, request: Request, speaker_id: UUID, uuid: UUID) -> HttpResponseBase:
        """A speaker's own take. Until it is checked, there is only the original."""
        recording = _own_take(request, speaker_id, uuid)
        if request.query_params.get("original") == "true" or recording.duration_ms is None:
            return file_response(request, recording.original_name, "application/octet-stream")
        return working_copy_response(request, recording)


class RecordingView(APIView):
    parser_classes = [MultiPartParser]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        with _gone_if_withdrawn(request, kwargs["speaker_id"]):
            super().initial(request, *args, **kwargs)

    @extend_schema(responses=api_responses({200: RecordingSerializer}))
    def get(self, request: Request, speaker_id: UUID, uuid: UUID) -> Response:
        """How a take stands."""
        if take := find_feedback(own_speaker(request, speaker_id), caller(request), uuid):
            return Response(represented(RecordingSerializer, take))
        raise Http404

    @extend_schema(
        request=TakeSerializer,
        responses=api_responses({201: RecordingSerializer, 200: RecordingSerializer}),
    )
    def put(self, request: Request, speaker_id: UUID, uuid: UUID) -> Response:
        """Store a take. 200 if it is here already, 409 if the bytes differ, 410 if deleted."""
        speaker = _sender(request, speaker_id)
        declared = int(request.headers.get("Content-Length") or 0)
        upload.check_size(speaker, declared, FORM_OVERHEAD_BYTES)
        take = upload.Take(
            uuid=uuid, address=address_of(request), **validated_data(TakeSerializer, request.data)
        )
        recording, flags, is_new = upload.receive(speaker, take)
        answer = represented(RecordingSerializer, feedback_for(recording, flags))
        return Response(answer, 201 if is_new else 200)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, speaker_id: UUID, uuid: UUID) -> Response:
        """Erase a take and its credit. Pay that was already earned stands."""
        # A phone that the speaker has left cannot list takes, so it can name only one of its own.
        speaker = _sender(request, speaker_id)
        take = Recording.objects.filter(speaker=speaker, uuid=uuid).first()
        delete_take(take or _own_take(request, speaker_id, uuid))
        return Response(status=204)


class ProgressView(APIView):
    @extend_schema(
        parameters=[AwaitedSerializer], responses=api_responses({200: ProgressSerializer})
    )
    def get(self, request: Request, speaker_id: UUID) -> Response:
        """How far a speaker is toward qualifying and, if asked, how one take stands."""
        speaker, news = own_speaker(request, speaker_id), {}
        # The take first, so that the totals are never older than the news about it.
        awaited = validated_data(AwaitedSerializer, request.query_params).get("take")
        if take := awaited and find_feedback(speaker, caller(request), awaited):
            news["take"] = take
        return Response(represented(ProgressSerializer, vars(progress_of(speaker)) | news))


def _default_to_spoken(request: Request, campaign: Campaign, language: str) -> None:
    """Among several languages, word Batao's own texts in the speaker's, if the app names none."""
    if "Accept-Language" not in request.headers and campaign.languages.count() > 1:
        translation.activate(interface_for(language) or "en")


def _sender(request: Request, speaker_id: UUID) -> Speaker:
    with _gone_if_withdrawn(request, speaker_id):
        return own_speaker(request, speaker_id, to_send=True)


@contextmanager
def _gone_if_withdrawn(request: Request, speaker_id: UUID) -> Iterator[None]:
    """Refuse a withdrawn speaker's take as deleted, since a phone would retry a 401 for ever."""
    try:
        yield
    except (APIException, Http404):
        if request.method in ("PUT", "DELETE"):
            upload.refuse_if_withdrawn(speaker_id)
        raise


def _own_take(request: Request, speaker_id: UUID, uuid: UUID) -> Recording:
    if take := find_take(own_speaker(request, speaker_id), caller(request), uuid):
        return take
    raise Http404("No Recording matches the given query.")
