"""Serves the API that hands recordings out to be transcribed, and draws gold sets."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns import languages
from collector.campaigns.guards import StaffView
from collector.core.api import (
    MAX_ID,
    StrictSerializer,
    api_responses,
    require_valid,
    validated_data,
)
from collector.core.repeats.api import KEY_PARAMETER, create_once
from collector.recordings.models import Recording
from collector.review.reviewer import Reviewer
from collector.transcripts import access, batches, gold_clips, gold_sets, progress
from collector.transcripts.forms import HandOutForm, MoveForm
from collector.transcripts.gold_forms import GoldForm
from collector.transcripts.models import Batch, GoldSet, Transcript
from collector.transcripts.scoring.references import gold_set_named


class TranscriberSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    email = serializers.CharField(allow_null=True)


class HandOutSerializer(StrictSerializer):
    people = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID),
        max_length=1000,
        help_text="Transcribers' ids. Each gets a batch.",
    )
    amount = serializers.IntegerField(help_text="For each person.")
    unit = serializers.ChoiceField([batches.RECORDINGS, batches.MINUTES], default="recordings")
    gold = serializers.CharField(max_length=50, default="", help_text="Only this gold set.")
    language = serializers.CharField(max_length=60, default="", help_text="Only this one.")
    answer = serializers.CharField(required=False, help_text="Only such speakers: gender=female.")
    order = serializers.ChoiceField([batches.OLDEST, batches.LEAST_CERTAIN], default="oldest")
    the_rest = serializers.BooleanField(
        default=False, help_text="Only the rest of recordings that were transcribed in clips."
    )


class TranscriptBatchSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="batch.pk")
    name = serializers.CharField(source="batch.name")
    created_at = serializers.DateTimeField(source="batch.created_at")
    holders = serializers.ListField(child=serializers.CharField(), help_text="Their names.")
    states = serializers.DictField(
        child=serializers.IntegerField(), help_text="How many transcripts are in each state."
    )
    audio_ms = serializers.IntegerField(source="ms")


class HandedOutSerializer(serializers.Serializer):
    batches = TranscriptBatchSerializer(many=True, help_text="Fewer than people, if too little.")


class BatchTranscriptSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="recording.uuid")
    release_id = serializers.CharField(source="recording.release_id")
    state = serializers.ChoiceField(Transcript.State.choices)
    transcriber = serializers.IntegerField(source="transcriber_id", allow_null=True)


class ReassignmentSerializer(StrictSerializer):
    to = serializers.IntegerField(
        min_value=1, max_value=MAX_ID, allow_null=True, help_text="Null takes the work back."
    )


class GoldPlanSerializer(StrictSerializer):
    name = serializers.CharField()
    size = serializers.IntegerField(help_text="In clips.")
    clip_s = serializers.IntegerField(required=False, help_text="Cuts longer recordings up.")
    by = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Profile keys. Default: gender."
    )
    minimum = serializers.IntegerField(required=False, help_text="From each group. Default: 10.")
    per_speaker = serializers.IntegerField(required=False)
    seed = serializers.IntegerField(required=False, help_text="Default: 1.")


class GoldCostSerializer(serializers.Serializer):
    speakers = serializers.IntegerField()
    sources = serializers.IntegerField()
    audio_ms = serializers.IntegerField(source="ms")


class GoldPreviewSerializer(serializers.Serializer):
    strata = serializers.JSONField(help_text="[[group, clips to draw from, clips drawn]]")
    per_speaker = serializers.IntegerField(allow_null=True)
    cost = GoldCostSerializer(help_text="What it would keep out of train.")


class GoldSetSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField()
    clip_s = serializers.IntegerField(allow_null=True)
    by = serializers.ListField(child=serializers.CharField())
    minimum = serializers.IntegerField()
    per_speaker = serializers.IntegerField(allow_null=True)
    seed = serializers.IntegerField()
    strata = serializers.JSONField(help_text="[[group, clips to draw from, clips drawn]]")
    verified = serializers.IntegerField(help_text="Clips whose text is verified.")
    created_at = serializers.DateTimeField()


class GoldClipSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="recording.uuid")
    release_id = serializers.CharField(source="recording.release_id")
    start_ms = serializers.IntegerField(allow_null=True, help_text="Null for a whole recording.")
    end_ms = serializers.IntegerField(allow_null=True)


class TranscribersView(StaffView):
    @extend_schema(responses=api_responses({200: TranscriberSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The people who can be given work."""
        return self.paged(batches.transcribers(self.campaign, self.user), TranscriberSerializer)


class BatchesBaseView(StaffView):
    def progress(self, some: list[Batch]) -> list[progress.BatchProgress]:
        unrejected = Transcript.objects.exclude(access.rejected(self.campaign))
        return progress.batch_progress(some, unrejected)

    def batch(self, pk: int) -> Batch:
        return get_object_or_404(self.campaign.transcript_batches, pk=pk)


class HandOutsView(BatchesBaseView):
    @extend_schema(responses=api_responses({200: TranscriptBatchSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The batches that were handed out, oldest first, and how far each is."""
        every = self.campaign.transcript_batches.order_by("pk")
        return self.paged(every, TranscriptBatchSerializer, self.progress)

    @extend_schema(
        request=HandOutSerializer,
        parameters=[KEY_PARAMETER],
        responses=api_responses({200: HandedOutSerializer, 201: HandedOutSerializer}),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Give each person a batch of accepted recordings."""
        campaign, asked = self.campaign, validated_data(HandOutSerializer, request.data)
        gold = gold_set_named(campaign, asked["gold"])
        code = languages.code_of(campaign, asked["language"])
        form = HandOutForm(
            campaign, self.user, asked | {"gold": gold and gold.pk, "language": code}
        )
        require_valid(form, asked)
        made, status = create_once(
            request,
            asked,
            lambda: form.hand_out(campaign, self.user),
            campaign.transcript_batches.all(),
        )
        return Response(HandedOutSerializer({"batches": self.progress(list(made))}).data, status)


class HandOutView(BatchesBaseView):
    @extend_schema(responses=api_responses({200: TranscriptBatchSerializer}))
    def get(self, request: Request, slug: str, batch_id: int) -> Response:
        """How far one batch is."""
        return Response(TranscriptBatchSerializer(self.progress([self.batch(batch_id)])[0]).data)


class HandOutTranscriptsView(BatchesBaseView):
    @extend_schema(responses=api_responses({200: BatchTranscriptSerializer(many=True)}))
    def get(self, request: Request, slug: str, batch_id: int) -> Response:
        """A batch's transcripts, in the order in which they are worked."""
        rows = self.batch(batch_id).transcripts.exclude(access.rejected(self.campaign))
        rows = rows.select_related("recording").only("state", "transcriber", "batch", "recording")
        return self.paged(rows.order_by("place", "pk"), BatchTranscriptSerializer)


class ReassignmentView(BatchesBaseView):
    @extend_schema(
        request=ReassignmentSerializer, responses=api_responses({200: TranscriptBatchSerializer})
    )
    def post(self, request: Request, slug: str, batch_id: int) -> Response:
        """Give a batch's unfinished transcripts to someone else, or take them back."""
        batch, asked = self.batch(batch_id), validated_data(ReassignmentSerializer, request.data)
        form = MoveForm(self.campaign, self.user, asked | {"action": "reassign", "batch": batch.pk})
        require_valid(form, asked)
        by = Reviewer(self.campaign, self.user)
        batches.reassign(by, form.transcripts(), form.cleaned_data["to"])
        return Response(TranscriptBatchSerializer(self.progress([batch])[0]).data)


class GoldSetsBaseView(StaffView):
    def plan(self) -> GoldSet:
        """Return the unsaved gold set that the request describes, with the page's defaults."""
        asked = validated_data(GoldPlanSerializer, self.request.data)
        defaults = {name: field.initial for name, field in GoldForm.base_fields.items()}
        require_valid(form := GoldForm(self.campaign, defaults | asked), asked)
        return form.plan()

    def gold_set(self, pk: int) -> GoldSet:
        return get_object_or_404(self.campaign.gold_sets, pk=pk)


class GoldSetsView(GoldSetsBaseView):
    @extend_schema(responses=api_responses({200: GoldSetSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The gold sets, oldest first."""
        return self.paged(self.campaign.gold_sets.order_by("pk"), GoldSetSerializer, _counted)

    @extend_schema(request=GoldPlanSerializer, responses=api_responses({201: GoldSetSerializer}))
    def post(self, request: Request, slug: str) -> Response:
        """Draw a gold set, whose speakers stay out of train for good. 409 if its name is taken."""
        drawn = gold_sets.draw(self.plan(), self.user)
        return Response(GoldSetSerializer(_counted([drawn])[0]).data, 201)


class GoldPreviewView(GoldSetsBaseView):
    @extend_schema(
        request=GoldPlanSerializer, responses=api_responses({200: GoldPreviewSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """What such a gold set would hold and cost. Nothing is stored."""
        sample = gold_sets.sample(self.plan())
        cost = gold_sets.cost(self.campaign, Recording.objects.filter(pk__in=sample.pks))
        found = {"strata": sample.strata, "per_speaker": sample.per_speaker, "cost": cost}
        return Response(GoldPreviewSerializer(found).data)


class GoldSetView(GoldSetsBaseView):
    @extend_schema(responses=api_responses({200: GoldSetSerializer}))
    def get(self, request: Request, slug: str, gold_id: int) -> Response:
        """One gold set, and how much of it is verified."""
        return Response(GoldSetSerializer(_counted([self.gold_set(gold_id)])[0]).data)


class GoldClipsView(GoldSetsBaseView):
    @extend_schema(responses=api_responses({200: GoldClipSerializer(many=True)}))
    def get(self, request: Request, slug: str, gold_id: int) -> Response:
        """Its clips, less those whose recordings have been rejected."""
        clips = gold_clips.standing(self.gold_set(gold_id)).select_related("recording")
        return self.paged(clips.order_by("pk"), GoldClipSerializer)


def _counted(some: list[Any]) -> list[GoldSet]:
    for gold_set in some:
        gold_set.verified = len(gold_clips.verified(gold_set))
    return some
