from django.urls import include, path

from collector.web import home
from collector.web.recorder import app, page

urlpatterns = [
    path("", home.home, name="home"),
    path("c/<slug:slug>/", page.recorder, name="recorder"),
    path("c/<slug:slug>/manifest.json", app.manifest, name="manifest"),
    path("c/offline.js", app.service_worker, name="service-worker"),
    path("spoken/<slug:digest>.mp3", app.spoken, name="spoken"),
    path("", include("collector.web.console.urls")),
    path("", include("collector.web.review.urls")),
    path("", include("collector.web.transcripts.urls")),
    path("", include("collector.web.pay.urls")),
    path("", include("collector.web.team.urls")),
    path("", include("collector.web.statistics.urls")),
    path("", include("collector.web.scores.urls")),
    path("", include("collector.web.releases.urls")),
    path("", include("collector.web.editor.urls")),
]
