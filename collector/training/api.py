"""Serves the API that trains a campaign's recognisers, uses them and downloads them."""

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns.guards import StaffView
from collector.core.api import (
    AnyMediaView,
    StrictSerializer,
    api_responses,
    file_responses,
    validated_data,
)
from collector.core.repeats.api import KEY_PARAMETER, create_once
from collector.recognisers import catalogue
from collector.recognisers.models import TrainedModel
from collector.training import downloads, lifecycle

State = TrainedModel.State


class TrainingSerializer(StrictSerializer):
    language = serializers.CharField(
        max_length=60, default="", help_text="Needed if the campaign has several."
    )
    full = serializers.BooleanField(default=False, help_text="Fine-tune the whole of Whisper.")


class TrainedModelSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    name = serializers.CharField(help_text="As a recogniser, such as trained-1.")
    language = serializers.CharField()
    state = serializers.CharField(help_text="training, ready or failed.")
    stage = serializers.CharField(help_text=f"{', '.join(TrainedModel.Stage.values)}.")
    percent = serializers.IntegerField(help_text="Of the stage.")
    error = serializers.CharField(allow_blank=True)
    base = serializers.CharField(allow_blank=True)
    full = serializers.BooleanField(source="is_full")
    learnt = serializers.JSONField(help_text="Totals of what it learnt from.")
    scores = serializers.JSONField(allow_null=True, help_text="On held-out speakers.")
    size = serializers.IntegerField(allow_null=True, help_text="Of its download, in bytes.")
    started_at = serializers.DateTimeField()
    recalled_at = serializers.DateTimeField(allow_null=True)


one_model = api_responses({200: TrainedModelSerializer})


class ModelsBaseView(StaffView):
    def models(self) -> QuerySet[TrainedModel]:
        return self.campaign.trained_models.exclude(state=State.DELETED).order_by("number")

    def model(self, number: int) -> TrainedModel:
        return get_object_or_404(self.models(), number=number)


class ModelsView(ModelsBaseView):
    @extend_schema(responses=api_responses({200: TrainedModelSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's trained models, oldest first."""
        return self.paged(self.models(), TrainedModelSerializer)

    @extend_schema(
        request=TrainingSerializer,
        parameters=[KEY_PARAMETER],
        responses=one_model | {201: TrainedModelSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Start training. The speakers that it learns from are in train for good."""
        asked = validated_data(TrainingSerializer, request.data)

        def start() -> list[TrainedModel]:
            base, options = catalogue.default_whisper(), {"language": asked["language"]}
            return [
                lifecycle.start(self.campaign, self.user, base, is_full=asked["full"], **options)
            ]

        made, status = create_once(request, asked, start, self.models().exclude(state=State.FAILED))
        return Response(TrainedModelSerializer(made[0]).data, status)


class ModelView(ModelsBaseView):
    @extend_schema(responses=one_model)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """One model. Ask again until its state is no longer `training`."""
        return Response(TrainedModelSerializer(self.model(number)).data)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str, number: int) -> Response:
        """Erase a model that is neither training nor in use."""
        lifecycle.delete(self.model(number), self.user)
        return Response(status=204)


class StopView(ModelsBaseView):
    @extend_schema(request=None, responses=one_model)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Stop training. What it has learnt is lost."""
        lifecycle.stop(self.model(number), self.user)
        return Response(TrainedModelSerializer(self.model(number)).data)


class UseView(ModelsBaseView):
    @extend_schema(request=None, responses=one_model)
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Make it its language's recogniser, and draft again all that nobody has edited."""
        lifecycle.use(model := self.model(number), self.user)
        return Response(TrainedModelSerializer(model).data)


class ModelDownloadView(AnyMediaView, ModelsBaseView):
    @extend_schema(responses=file_responses("application/x-tar"))
    def get(self, request: Request, slug: str, number: int) -> HttpResponseBase:
        """The model's folder as a tar. 410 if it is not ready, or learnt from recalled audio."""
        return downloads.model_response(request, self.model(number), self.user)
