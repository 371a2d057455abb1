"""Routes the release pages and downloads."""

from django.urls import path
from rest_framework.views import APIView

from collector.releases import api, views

ONE = "console/<slug:slug>/releases/<int:number>/"
urlpatterns = [
    path("console/<slug:slug>/releases/", views.list_page, name="releases"),
    path(ONE, views.release_page, name="release"),
    path(f"{ONE}change", views.change_release, name="change-release"),
    path(f"{ONE}archives/<int:archive_id>", views.download_as_coordinator, name="archive"),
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
    "campaigns/<slug:slug>/unfinished-checks": api.UnfinishedChecksView,
}
