from django.urls import path

from collector.web.releases import console, downloads, public

ONE = "console/<slug:slug>/releases/<int:number>/"
urlpatterns = [
    path("console/<slug:slug>/releases/", console.releases, name="releases"),
    path(ONE, console.release, name="release"),
    path(f"{ONE}change", console.change, name="change-release"),
    path(f"{ONE}archives/<int:archive_id>", downloads.for_coordinator, name="archive"),
    path("releases/<slug:slug>/<int:number>/", public.datasheet, name="public-release"),
    path("download/<slug:key>/", public.granted, name="granted"),
    path("download/<slug:key>/<int:archive_id>", downloads.for_request, name="granted-archive"),
]
