from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.api.base import read
from collector.api.review.base import ReviewerView
from collector.api.review.shapes import ReviewVerdictSerializer
from collector.api.schema import answers
from collector.checks.review import verdicts


class ReviewVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="The recording's, as the reviewer saw it.")


class ReviewSeenSerializer(ReviewVersionSerializer):
    id = serializers.UUIDField()


class ReviewOutcomeSerializer(ReviewSeenSerializer):
    status = serializers.CharField()


class ReviewOutcomesSerializer(serializers.Serializer):
    recordings = ReviewOutcomeSerializer(many=True)


class ReviewDecisionSerializer(ReviewVerdictSerializer):
    recordings = ReviewSeenSerializer(many=True, help_text="At most 100.")


class ReviewOpinionSerializer(ReviewVerdictSerializer, ReviewVersionSerializer):
    pass


class DecisionsView(ReviewerView):
    @extend_schema(
        request=ReviewDecisionSerializer, responses=answers({201: ReviewOutcomesSerializer})
    )
    def post(self, request: Request, slug: str) -> Response:
        """Decide all of these recordings, or none: 409 if one was decided since its `version`."""
        given = read(ReviewDecisionSerializer, request.data)
        seen = {one["id"]: one["version"] for one in given.pop("recordings")}
        outcomes = verdicts.decide(self.reviewer, seen, **given)
        return Response(ReviewOutcomesSerializer({"recordings": outcomes}).data, 201)


class SecondOpinionView(ReviewerView):
    @extend_schema(request=ReviewOpinionSerializer, responses=answers({204: None}))
    def post(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Answer a `second_opinion` task. The status stays as it is."""
        recording = self.recording(uuid)
        verdicts.give_opinion(
            self.reviewer, recording, **read(ReviewOpinionSerializer, request.data)
        )
        return Response(status=204)


class UndoView(ReviewerView):
    @extend_schema(request=ReviewVersionSerializer, responses=answers({204: None}))
    def post(self, request: Request, slug: str, uuid: UUID) -> Response:
        """Take back the caller's second opinion or decision, and claim the recording again."""
        recording = self.recording(uuid)
        version = read(ReviewVersionSerializer, request.data)["version"]
        verdicts.undo(self.reviewer, recording, version)
        return Response(status=204)
