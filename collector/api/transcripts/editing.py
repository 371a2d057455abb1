from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.base import AnyMediaView, read
from collector.api.parsers import SmallJSONParser
from collector.api.review.base import ReviewerView
from collector.api.schema import answers, file_answers
from collector.api.transcripts import shapes
from collector.recordings.playback import video, working_copy
from collector.transcripts import desk, opening, waveforms
from collector.transcripts.editing import Change
from collector.transcripts.models import Transcript
from collector.workflows.transcribing import change_transcript

LISTED = 100


class DocumentParser(SmallJSONParser):
    max_bytes = 8_000_000


class DeskView(ReviewerView):
    def transcript(self, uuid: UUID) -> Transcript:
        found = desk.visible(self.reviewer).select_related("recording")
        return get_object_or_404(found.defer("document", "baseline"), recording__uuid=uuid)


class WorkView(DeskView):
    @extend_schema(operation_id="transcripts_work", responses=answers({200: shapes.WorkSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """Your next transcripts: up to 100 to edit, and 100 to check."""

        def ids(queue: QuerySet[Transcript]) -> list[UUID]:
            return list(queue.values_list("recording__uuid", flat=True)[:LISTED])

        who = self.reviewer
        return Response({"to_edit": ids(desk.to_edit(who)), "to_check": ids(desk.to_check(who))})


class TranscriptView(DeskView):
    parser_classes = [DocumentParser]

    @extend_schema(responses=answers({200: shapes.TranscriptSerializer}))
    def get(self, request: Request, slug: str, uuid: UUID) -> Response:
        """A transcript, with the draft that it began from."""
        opened = opening.opened(self.transcript(uuid), self.reviewer, f"{request.path}/video")
        return Response(shapes.TranscriptSerializer(opened).data)

    @extend_schema(
        request=shapes.ChangeSerializer, responses=answers({200: shapes.SavedSerializer})
    )
    def put(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Save, submit, approve or return. 409 if `version` is not the latest."""
        pk = self.transcript(uuid).pk
        change = Change(**read(shapes.ChangeSerializer, request.data))
        return Response(shapes.SavedSerializer(change_transcript(pk, self.reviewer, change)).data)


class AudioView(AnyMediaView, DeskView):
    @extend_schema(responses=file_answers("audio/wav"))
    def get(self, request: Request, slug: str, uuid: UUID) -> HttpResponseBase:
        """The working copy, with Range support."""
        return working_copy(request, self.transcript(uuid).recording)


class VideoView(AnyMediaView, DeskView):
    @extend_schema(responses=file_answers("video/*"))
    def get(self, request: Request, slug: str, uuid: UUID) -> HttpResponseBase:
        """An imported video as it came, with Range support. 409 if the recording has none."""
        return video(request, self.transcript(uuid).recording)


class WaveformView(AnyMediaView, DeskView):
    @extend_schema(responses=answers({(200, "application/octet-stream"): bytes}))
    def get(self, request: Request, slug: str, uuid: UUID) -> HttpResponse:
        """One byte for each 10 ms: its peak, from 0 to 255."""
        peaks = waveforms.peaks_of(self.transcript(uuid).recording)
        return HttpResponse(peaks, "application/octet-stream")
