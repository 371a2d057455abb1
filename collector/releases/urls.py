"""Routes the release pages and downloads."""

from django.urls import path
from rest_framework.views import APIView

from collector.releases import api, views

ONE = "console/<slug:slug>/releases/<int:number>/"
DRAFT, AS_DRAFT = "console/<slug:slug>/releases/drafts/<int:number>/", {"is_draft": True}
urlpatterns = [
    path("console/<slug:slug>/releases/", views.list_page, name="releases"),
    path(ONE, views.release_page, name="release"),
    path(f"{ONE}change", views.change_release, name="change-release"),
    path(f"{ONE}archives/<int:archive_id>", views.download_as_coordinator, name="archive"),
    path(DRAFT, views.release_page, AS_DRAFT, name="release-draft"),
    path(f"{DRAFT}change", views.change_release, AS_DRAFT, name="change-draft"),
    path(f"{DRAFT}archives/<int:archive_id>", views.download_as_coordinator, AS_DRAFT),
    path("releases/<slug:slug>/<int:number>/", views.public_page, name="public-release"),
    path("download/<slug:key>/", views.granted_page, name="granted"),
    path("download/<slug:key>/<int:archive_id>", views.download_by_link, name="granted-archive"),
]

RELEASES = "campaigns/<slug:slug>/releases"
ENDPOINTS: dict[str, type[APIView]] = {
    RELEASES: api.ReleasesView,
    f"{RELEASES}/<int:number>": api.ReleaseView,
    f"{RELEASES}/<int:number>/archives": api.ArchivesView,
    f"{RELEASES}/<int:number>/archives/<int:archive_id>": api.ArchiveView,
    f"{RELEASES}/drafts": api.DraftsView,
    f"{RELEASES}/drafts/<int:number>": api.DraftView,
    f"{RELEASES}/drafts/<int:number>/archives/<int:archive_id>": api.DraftArchiveView,
    "campaigns/<slug:slug>/unfinished-checks": api.UnfinishedChecksView,
}
