"""Serves the API that scores drafts, and adds and removes the systems to compare them with."""

from pathlib import PurePosixPath
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns import languages
from collector.campaigns.guards import StaffView
from collector.core.api import StrictSerializer, api_responses, validated_data
from collector.core.parsers import SmallJSONParser
from collector.core.refusals import Refusal
from collector.transcripts.held_out import SHARES
from collector.transcripts.scoring import error_counts, references, reports, systems
from collector.transcripts.scoring.models import Against, System
from collector.transcripts.scoring.references import Basis
from qc.files.text import one_line
from qc.scoring.normalisation import DEFAULT, NORMALISERS


class BasisSerializer(StrictSerializer):
    against = serializers.ChoiceField(Against.values, default="verified")
    split = serializers.ChoiceField(list(SHARES), required=False)
    gold = serializers.CharField(max_length=50, default="", help_text="A gold set's name.")
    language = serializers.CharField(max_length=60, default="", help_text="A code or a name.")
    normaliser = serializers.ChoiceField(list(NORMALISERS), default=DEFAULT)


class NewSystemSerializer(BasisSerializer):
    model = serializers.CharField(
        max_length=systems.MAX_NAME, required=False, help_text="A recogniser, to run on the clips."
    )
    file = serializers.FileField(required=False, help_text="Or another system's text, by id.")
    name = serializers.CharField(
        max_length=systems.MAX_NAME, required=False, help_text="For a file. Default: its own."
    )


class SystemSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    model = serializers.CharField(allow_blank=True)
    is_ready = serializers.BooleanField(source="version", help_text="Whether it is in the scores.")
    error = serializers.CharField(allow_blank=True)


class SystemAddedSerializer(serializers.Serializer):
    not_kept = serializers.ListField(
        child=serializers.CharField(), help_text="A file's first ids that name nothing to score."
    )


class ScoresSerializer(serializers.Serializer):
    is_counting = serializers.BooleanField(help_text="Whether newer figures are on their way.")
    figures = serializers.JSONField(
        allow_null=True, help_text="As `batao evaluate --campaign --json` prints them."
    )


class ScoringView(StaffView):
    def basis(self, asked: dict[str, Any]) -> Basis:
        gold_set = references.gold_set_named(self.campaign, asked["gold"])
        split = asked.get("split", "")
        code = languages.code_of(self.campaign, asked["language"])
        return Basis(self.campaign, asked["against"], split, gold_set, asked["normaliser"], code)

    def added(self) -> Any:
        return self.campaign.systems.exclude(kind=System.Kind.DRAFT).order_by("pk")


class ScoresView(ScoringView):
    @extend_schema(parameters=[BasisSerializer], responses=api_responses({200: ScoresSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """The error rates of the drafts, and of every system that is ready."""
        basis = self.basis(validated_data(BasisSerializer, request.query_params.dict()))
        ready = [each for each in self.added() if each.version]
        draft = error_counts.draft_system(self.campaign)
        report, is_counting = reports.current(basis, [draft, *ready])
        for system in report.figures["systems"] if report.figures else ():
            del system["worst"]
        return Response({"is_counting": is_counting, "figures": report.figures or None})


class SystemsView(ScoringView):
    parser_classes = [SmallJSONParser, MultiPartParser]

    @extend_schema(responses=api_responses({200: SystemSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The files and models that the drafts are compared with."""
        return self.paged(self.added(), SystemSerializer)

    @extend_schema(
        request=NewSystemSerializer, responses=api_responses({201: SystemAddedSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add a model, which a worker runs on the chosen clips, or a file of text."""
        asked = validated_data(NewSystemSerializer, request.data)
        if ("model" in asked) == ("file" in asked):
            raise Refusal("invalid", "Give either a model or a file.")
        others: list[str] = []
        if "model" in asked:
            systems.add_model(self.basis(asked), self.user, one_line(asked["model"]))
        else:
            data, file = systems.read(asked["file"]), PurePosixPath(one_line(asked["file"].name))
            name = one_line(asked.get("name", file.stem))
            _kept, others = systems.add_file(self.campaign, self.user, name, data, file.name)
        return Response({"not_kept": others[:100]}, 201)


class SystemView(ScoringView):
    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str, system_id: int) -> Response:
        """Remove a system and its text."""
        systems.remove(get_object_or_404(self.added(), pk=system_id), self.user)
        return Response(status=204)
