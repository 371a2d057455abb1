"""Routes the release pages and downloads."""

from django.urls import path

from collector.releases import views

ONE = "console/<slug:slug>/releases/<int:number>/"
urlpatterns = [
    path("console/<slug:slug>/releases/", views.releases, name="releases"),
    path(ONE, views.release, name="release"),
    path(f"{ONE}change", views.change, name="change-release"),
    path(f"{ONE}archives/<int:archive_id>", views.for_coordinator, name="archive"),
    path("releases/<slug:slug>/<int:number>/", views.datasheet, name="public-release"),
    path("download/<slug:key>/", views.granted, name="granted"),
    path("download/<slug:key>/<int:archive_id>", views.for_request, name="granted-archive"),
]
