"""Serves the API that starts a release, follows its archives' builds, and downloads them."""

from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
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
from collector.corpus import selection, unfinished_checks
from collector.recordings.models import Recording
from collector.releases import access, building, downloads
from collector.releases.clips import FORMS
from collector.releases.layouts import LAYOUTS
from collector.releases.models import Archive, Release


class ArchiveShapeSerializer(StrictSerializer):
    layout = serializers.CharField(max_length=40, help_text=f"{', '.join(LAYOUTS)}.")
    form = serializers.CharField(max_length=40, default="whole", help_text=f"{', '.join(FORMS)}.")
    audio = serializers.CharField(
        max_length=40, default="owned", help_text="owned, none, or all: also others' media."
    )
    rate = serializers.CharField(
        max_length=40, default="16000", help_text="16000, or original: as it was recorded."
    )


class NewReleaseSerializer(ArchiveShapeSerializer):
    language = serializers.CharField(
        max_length=60, required=False, help_text="Only this one, under its name. Default: all."
    )
    licence = serializers.CharField(
        max_length=100, required=False, help_text="Default: the one with the most recordings."
    )
    transcript = serializers.CharField(max_length=40, required=False, help_text="Such as verified.")
    gold = serializers.CharField(max_length=50, required=False, help_text="Only this gold set.")
    min_quality = serializers.FloatField(required=False, help_text="From 1 to 5.")
    without_flags = serializers.ListField(child=serializers.CharField(), required=False)
    profile = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField(), allow_empty=False),
        required=False,
        help_text='Only speakers with these answers: {"gender": ["female"]}.',
    )
    with_unreviewed = serializers.BooleanField(
        required=False,
        help_text="Keep unreviewed takes with a wrong language, a second voice or a misreading.",
    )
    with_unfinished = serializers.BooleanField(
        required=False, help_text="Keep takes whose checks are unfinished."
    )


class ArchiveSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="title", help_text="Of its tar, and of the folder in it.")
    layout = serializers.CharField()
    form = serializers.CharField()
    audio = serializers.CharField()
    rate = serializers.CharField()
    state = serializers.CharField(help_text="waiting, building, ready or failed.")
    done = serializers.IntegerField(help_text="Recordings written so far.")
    error = serializers.CharField(allow_blank=True, help_text="Why it failed.")
    size = serializers.IntegerField(help_text="In bytes, once it is ready.")


class ReleaseSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    draft = serializers.BooleanField(source="is_draft", help_text="Drafts are numbered apart.")
    version = serializers.CharField(help_text="Such as 1.0. A recall raises its second part.")
    name = serializers.CharField(help_text="The campaign's, with the language if it has only one.")
    language = serializers.CharField(allow_blank=True, help_text="Its code. Empty for all.")
    state = serializers.CharField(help_text="freezing, frozen, or final once an archive is ready.")
    choice = serializers.JSONField(help_text="The filters that it was made with.")
    licence = serializers.CharField(allow_blank=True)
    recordings = serializers.IntegerField()
    duration_ms = serializers.IntegerField()
    left_out = serializers.JSONField(help_text="[[reason, recordings]]")
    caution = serializers.CharField(allow_blank=True)
    split_caution = serializers.CharField(allow_blank=True, help_text="If dev or test is empty.")
    public = serializers.BooleanField(source="is_public")
    created_at = serializers.DateTimeField()
    archives = ArchiveSerializer(source="current_archives", many=True)
    delays = serializers.ListField(child=serializers.CharField(), help_text="Why builds wait.")


class PublicitySerializer(StrictSerializer):
    public = serializers.BooleanField(help_text="Whether it has a public page.")


class UnfinishedChecksSerializer(serializers.Serializer):
    pending = serializers.IntegerField(help_text="Recordings that are not measured yet.")
    unfinished = serializers.IntegerField(
        source="waiting", help_text="Accepted ones with checks still to come."
    )
    obstacles = serializers.ListField(
        child=serializers.CharField(), help_text="Why those checks cannot finish, if they cannot."
    )


one_release = api_responses({200: ReleaseSerializer})


class ReleasesBaseView(StaffView):
    is_draft = False

    @property
    def releases(self) -> QuerySet[Release]:
        return self.campaign.releases.filter(is_draft=self.is_draft)

    def release(self, number: int) -> Release:
        return get_object_or_404(self.releases, number=number)

    def answer(self, number: int, status: int = 200) -> Response:
        return Response(ReleaseSerializer(_described([self.release(number)])[0]).data, status)


class ReleasesView(ReleasesBaseView):
    @extend_schema(responses=api_responses({200: ReleaseSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """The campaign's releases, oldest first."""
        return self.paged(self.releases.order_by("number"), ReleaseSerializer, _described)

    @extend_schema(
        request=NewReleaseSerializer,
        parameters=[KEY_PARAMETER],
        responses=one_release | {201: ReleaseSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Start a release and its first archive, which a worker freezes and builds.

        It fixes its speakers' splits for good, and the 80% in train can never be in a gold set.
        To try first, post to `releases/drafts`.
        """
        asked = validated_data(NewReleaseSerializer, request.data)
        filters = dict(asked)
        shape = {name: filters.pop(name) for name in ArchiveShapeSerializer().get_fields()}

        def start() -> list[Release]:
            choice = selection.Choice(**filters)
            first = building.start(
                self.campaign, self.user, choice, **shape, is_draft=self.is_draft
            )
            return [first.release]

        made, status = create_once(request, asked, start, self.unfailed())
        return self.answer(made[0].number, status)

    def unfailed(self) -> QuerySet[Release]:
        alive = Archive.objects.exclude(state=Archive.State.FAILED)
        return self.releases.filter(pk__in=alive.values("release"))


class ReleaseView(ReleasesBaseView):
    @extend_schema(responses=one_release)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """One release. Ask again until its archive is `ready` or `failed`."""
        return self.answer(number)

    @extend_schema(request=PublicitySerializer, responses=one_release)
    def patch(self, request: Request, slug: str, number: int) -> Response:
        """Open or close a finished release's public page."""
        release = self.release(number)
        public = validated_data(PublicitySerializer, request.data)["public"]
        if public != release.is_public:
            access.set_public(release, self.user, public)
        return self.answer(number)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, slug: str, number: int) -> Response:
        """Discard a release that never became final."""
        building.discard(self.release(number), self.user)
        return Response(status=204)


class ArchivesView(ReleasesBaseView):
    @extend_schema(
        request=ArchiveShapeSerializer, responses=api_responses({201: ArchiveSerializer})
    )
    def post(self, request: Request, slug: str, number: int) -> Response:
        """Build the same release in another layout. 409 if it has that archive already."""
        release, shape = self.release(number), validated_data(ArchiveShapeSerializer, request.data)
        return Response(ArchiveSerializer(building.add_archive(release, **shape)).data, 201)


class ArchiveView(AnyMediaView, ReleasesBaseView):
    @extend_schema(responses=file_responses("application/x-tar"))
    def get(self, request: Request, slug: str, number: int, archive_id: int) -> HttpResponseBase:
        """The tar, with Range support. 409 until it is ready, and 410 once it is recalled."""
        archive = get_object_or_404(self.release(number).archives, pk=archive_id)
        return downloads.archive_response(request, archive, self.user, None)


@extend_schema_view(
    get=extend_schema(description="The campaign's drafts, oldest first."),
    post=extend_schema(description="Start a draft: a trial release that fixes no split."),
)
class DraftsView(ReleasesView):
    is_draft = True


@extend_schema_view(
    get=extend_schema(description="One draft. Ask again until its archive is `ready` or `failed`."),
    delete=extend_schema(description="Discard a draft. Recalls still list who has a copy."),
)
class DraftView(ReleaseView):
    is_draft = True
    http_method_names = ["get", "head", "delete", "options"]


class DraftArchiveView(ArchiveView):
    is_draft = True


class UnfinishedChecksView(StaffView):
    @extend_schema(responses=api_responses({200: UnfinishedChecksSerializer}))
    def get(self, request: Request, slug: str) -> Response:
        """What a release that was started now would leave out, because it is not checked yet."""
        pending = self.campaign.recordings.filter(status=Recording.Status.PENDING).count()
        outlook = unfinished_checks.outlook(self.campaign)
        return Response(UnfinishedChecksSerializer(outlook._asdict() | {"pending": pending}).data)


def _described(releases: list[Any]) -> list[Release]:
    stored = Archive.objects.filter(release__in=releases, is_stored=True).order_by("pk")
    current = stored.exclude(state=Archive.State.SUPERSEDED).select_related("release__campaign")
    archives = list(current.defer("datasheet", "release__statistics"))
    for release in releases:
        release.current_archives = [each for each in archives if each.release_id == release.pk]
        release.delays = sorted(building.delays(release.current_archives))
    return releases
