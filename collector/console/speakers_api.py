"""Serves the API that lists a campaign's speakers and their recordings, for a coordinator."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collector.campaigns import ids, languages
from collector.campaigns.guards import StaffView
from collector.campaigns.models import Speaker
from collector.checks import speaker_languages
from collector.console import speaker_search
from collector.core.api import MAX_ID, StrictSerializer, api_responses, validated_data
from collector.core.refusals import Refusal
from collector.listening import draws
from collector.recordings import speaker_actions
from collector.recordings.models import Recording, to_seconds


class SpeakerFilterSerializer(serializers.Serializer):
    words = serializers.CharField(
        max_length=200, required=False, help_text="A name, or any id of theirs or of a take."
    )
    team = serializers.RegexField("^([0-9]{1,15}|none)$", required=False, help_text="Or none.")
    standing = serializers.ChoiceField(list(speaker_search.STANDINGS), required=False)
    language = serializers.CharField(max_length=60, required=False)


class StaffSpeakerSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uuid")
    pseudonym = serializers.CharField()
    release_pseudonym = serializers.CharField(
        allow_null=True, help_text="Null until a release or a model needs one."
    )
    name = serializers.CharField(allow_blank=True)
    language = serializers.CharField()
    gender = serializers.CharField()
    birth_year = serializers.IntegerField(allow_null=True)
    answers = serializers.DictField(child=serializers.CharField(allow_blank=True))
    team = serializers.IntegerField(source="team_id", allow_null=True)
    credited_s = serializers.FloatField()
    required_s = serializers.IntegerField(source="terms.required_s")
    merged_into = serializers.UUIDField(source="merged_into.uuid", allow_null=True)
    imported = serializers.BooleanField()
    joined_at = serializers.DateTimeField()
    last_take_at = serializers.DateTimeField(allow_null=True)
    qualified_at = serializers.DateTimeField(allow_null=True)
    paused_at = serializers.DateTimeField(allow_null=True)
    withdrawn_at = serializers.DateTimeField(allow_null=True)


class SpeakerChangeSerializer(StrictSerializer):
    team = serializers.IntegerField(min_value=1, max_value=MAX_ID, allow_null=True, required=False)
    paused = serializers.BooleanField(required=False)
    language = serializers.CharField(
        max_length=60, required=False, help_text="A correction, which their takes get too."
    )


class StaffRecordingSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uuid")
    release_id = serializers.CharField()
    language = serializers.CharField()
    is_read = serializers.BooleanField(help_text="Whether it is of a sentence.")
    stimulus = serializers.IntegerField(source="stimulus_id", allow_null=True)
    status = serializers.CharField()
    received_at = serializers.DateTimeField()
    duration_s = serializers.FloatField(allow_null=True)
    voiced_s = serializers.FloatField(allow_null=True)
    credited_s = serializers.FloatField()
    flags = serializers.ListField(source="flag_names", child=serializers.CharField())


class SpeakersBaseView(StaffView):
    def speaker(self, uuid: UUID) -> Speaker:
        return get_object_or_404(self.campaign.speakers, uuid=uuid)

    def described(self, speakers: list[Any]) -> list[Speaker]:
        in_releases = ids.release_pseudonyms(self.campaign, speakers)
        for speaker in speakers:
            speaker.release_pseudonym = in_releases.get(speaker.pk)
            speaker.credited_s = to_seconds(speaker.credited_ms)
            speaker.imported = bool(speaker.imported_as)
        return speakers


class AllSpeakersView(SpeakersBaseView):
    @extend_schema(
        parameters=[SpeakerFilterSerializer],
        responses=api_responses({200: StaffSpeakerSerializer(many=True)}),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Every speaker who passes the filters, in the order of joining."""
        asked = validated_data(SpeakerFilterSerializer, request.query_params)
        if "language" in asked:
            asked["language"] = languages.find(self.campaign, asked["language"]).code
        found = speaker_search.matching(self.campaign, **asked).order_by("pk")
        related = found.prefetch_related("terms", "merged_into")
        return self.paged(related, StaffSpeakerSerializer, self.described)


class SpeakerView(SpeakersBaseView):
    @extend_schema(responses=api_responses({200: StaffSpeakerSerializer}))
    def get(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """One speaker, by their UUID or by either pseudonym."""
        return Response(StaffSpeakerSerializer(self.described([self.speaker(speaker_id)])[0]).data)

    @extend_schema(
        request=SpeakerChangeSerializer, responses=api_responses({200: StaffSpeakerSerializer})
    )
    def patch(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """Move a speaker to a team or out of any, pause or resume them, or correct the language."""
        speaker = self.speaker(speaker_id)
        asked = validated_data(SpeakerChangeSerializer, request.data)
        with transaction.atomic():
            if asked.get("team", speaker.team_id) != speaker.team_id:
                team = self.campaign.teams.filter(pk=asked["team"]).first()
                if asked["team"] and not team:
                    raise Refusal("invalid", f"This campaign has no team {asked['team']}.")
                speaker_actions.move(speaker, team, self.user)
                draws.void_own_team_passes(speaker)
            if asked.get("paused", speaker.is_paused) != speaker.is_paused:
                speaker_actions.set_paused(speaker, asked["paused"], self.user)
            if "language" in asked:
                speaker_languages.correct(speaker, asked["language"], self.user)
        return self.get(request, slug, speaker_id)


class SpeakerRecordingsView(SpeakersBaseView):
    @extend_schema(responses=api_responses({200: StaffRecordingSerializer(many=True)}))
    def get(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """The recordings of a speaker and of those merged with them, oldest first."""
        takes = Recording.objects.filter(speaker__in=self.speaker(speaker_id).same_person())
        related = takes.order_by("pk").prefetch_related("flags")
        return self.paged(related, StaffRecordingSerializer, _in_seconds)


def _in_seconds(takes: list[Any]) -> list[Recording]:
    for take in takes:
        take.duration_s, take.voiced_s = to_seconds(take.duration_ms), to_seconds(take.voiced_ms)
        take.credited_s = to_seconds(take.credited_ms)
        take.flag_names = [flag.name for flag in take.flags.all()]
    return takes
