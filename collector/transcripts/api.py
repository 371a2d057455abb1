"""Serves the editor's API: a person's work, a transcript, and its audio, video and waveform.

Saving a transcript can recall releases, so that endpoint is in `collector.privacy.api`.
"""

from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns.api import StimulusSerializer
from collector.core.api import AnyMediaView, api_responses, file_responses
from collector.core.parsers import SmallJSONParser
from collector.recordings.playback import video_response, working_copy_response
from collector.review.api import ReviewerView
from collector.transcripts import access, claims, editing, waveforms
from collector.transcripts.models import Skip, Transcript

DOCUMENT = (
    "{speakers: [name], segments: [{id, start, end, speaker, text, reviewed, personal, "
    "standard_text?, standard_stale?}]}"
)
REASONS = f"For a skip, one of: {', '.join(Skip.Reason.values)}."
LISTED = 100


class HistorySerializer(serializers.Serializer):
    author = serializers.CharField()
    action = serializers.CharField()
    at = serializers.DateTimeField()
    note = serializers.CharField(allow_blank=True)


class SavedSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Transcript.State.choices)
    version = serializers.IntegerField()


class TranscriptSerializer(SavedSerializer):
    id = serializers.UUIDField(help_text="The recording's.")
    release_id = serializers.CharField(help_text="The recording's id in releases.")
    mode = serializers.ChoiceField([access.EDIT, access.CHECK, access.READ])
    last_change = serializers.UUIDField(allow_null=True)
    duration_ms = serializers.IntegerField()
    spans = serializers.JSONField(
        allow_null=True, help_text="[[start_ms, end_ms]]: the only parts to transcribe."
    )
    rejected = serializers.BooleanField(help_text="Whether the recording is.")
    language = serializers.CharField()
    speaker = serializers.CharField(allow_blank=True, help_text="A pseudonym.")
    stimulus = StimulusSerializer(allow_null=True)
    video = serializers.CharField(allow_null=True, help_text="An imported video's path.")
    document = serializers.JSONField(help_text=DOCUMENT)
    machine = serializers.JSONField(
        help_text="The draft: {kind, model, turns_model, turns, document, doubtful}"
    )
    guidelines = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    standard_spelling = serializers.BooleanField(
        help_text="Whether the guidelines ask for a `standard_text` beside each `text`."
    )
    history = HistorySerializer(many=True, help_text="The newest first.")
    next = serializers.UUIDField(allow_null=True, help_text="The next of the same kind of work.")


class ChangeSerializer(serializers.Serializer):
    id = serializers.UUIDField(help_text="Yours for this change. Sending it again is safe.")
    version = serializers.IntegerField(min_value=0, help_text="The one that it was made on.")
    document = serializers.JSONField(help_text=DOCUMENT)
    action = serializers.ChoiceField(
        ["edit", "submit", "approve", "return", "skip"], default="edit"
    )
    reason = serializers.CharField(max_length=10, default="", help_text=REASONS)
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")
    active_ms = serializers.IntegerField(
        min_value=0, max_value=86_400_000, default=0, help_text="Work since the last change."
    )


class WorkSerializer(serializers.Serializer):
    to_edit = serializers.ListField(child=serializers.UUIDField())
    to_check = serializers.ListField(child=serializers.UUIDField())


class ClaimSerializer(serializers.Serializer):
    id = serializers.UUIDField(allow_null=True, help_text="Null if none is waiting for you.")


class DocumentParser(SmallJSONParser):
    max_bytes = 8_000_000


class TranscriptBaseView(ReviewerView):
    def transcript(self, uuid: UUID) -> Transcript:
        found = access.visible(self.reviewer).select_related("recording")
        return get_object_or_404(found.defer("document", "baseline"), recording__uuid=uuid)


class WorkView(TranscriptBaseView):
    @extend_schema(operation_id="transcripts_work", responses=api_responses({200: WorkSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """Your next transcripts: up to 100 to edit, and 100 to check."""

        def ids(queue: QuerySet[Transcript]) -> list[UUID]:
            return list(queue.values_list("recording__uuid", flat=True)[:LISTED])

        who = self.reviewer
        return Response(
            {"to_edit": ids(access.to_edit(who)), "to_check": ids(access.to_check(who))}
        )


class ClaimView(ReviewerView):
    @extend_schema(
        operation_id="transcripts_claim",
        request=None,
        responses=api_responses({200: ClaimSerializer}),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Claim your next check, so that nobody else is given it. Asking again gives the same."""
        return Response({"id": claims.claim_next(self.reviewer)})


class OpenTranscriptView(TranscriptBaseView):
    """Reads a transcript. `privacy` adds saving, since a personal mark recalls releases."""

    @extend_schema(responses=api_responses({200: TranscriptSerializer}))
    def get(self, request: Request, slug: str, uuid: UUID) -> Response:
        """A transcript, with the draft that it began from."""
        opened = editing.open_transcript(
            self.transcript(uuid), self.reviewer, f"{request.path}/video"
        )
        return Response(TranscriptSerializer(opened).data)


class AudioView(AnyMediaView, TranscriptBaseView):
    @extend_schema(responses=file_responses("audio/wav"))
    def get(self, request: Request, slug: str, uuid: UUID) -> HttpResponseBase:
        """The working copy, with Range support."""
        return working_copy_response(request, self.transcript(uuid).recording)


class VideoView(AnyMediaView, TranscriptBaseView):
    @extend_schema(responses=file_responses("video/*"))
    def get(self, request: Request, slug: str, uuid: UUID) -> HttpResponseBase:
        """An imported video as it came, with Range support. 409 if the recording has none."""
        return video_response(request, self.transcript(uuid).recording)


class WaveformView(AnyMediaView, TranscriptBaseView):
    @extend_schema(responses=api_responses({(200, "application/octet-stream"): bytes}))
    def get(self, request: Request, slug: str, uuid: UUID) -> HttpResponse:
        """One byte for each 10 ms: its peak, from 0 to 255."""
        peaks = waveforms.peaks_of(self.transcript(uuid).recording)
        return HttpResponse(peaks, "application/octet-stream")
