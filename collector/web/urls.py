from django.urls import path

from collector.web import home
from collector.web.console import held, setup, spoken
from collector.web.recorder import app, page

CAMPAIGN = "console/<slug:slug>"
urlpatterns = [
    path("", home.home, name="home"),
    path("c/<slug:slug>/", page.recorder, name="recorder"),
    path("c/<slug:slug>/manifest.json", app.manifest, name="manifest"),
    path("c/offline.js", app.service_worker, name="service-worker"),
    path("spoken/<slug:digest>.mp3", app.spoken, name="spoken"),
    path(f"{CAMPAIGN}/spoken/", spoken.spoken, name="spoken-texts"),
    path("setup/<str:key>/", setup.setup, name="setup"),
    path("console/", held.campaigns, name="console"),
    path(f"{CAMPAIGN}/held/", held.held, name="held"),
    path(f"{CAMPAIGN}/checks/retry", held.retry_checks, name="retry-checks"),
    path(f"{CAMPAIGN}/recordings/<uuid:uuid>/decide", held.decide, name="decide"),
    path(f"{CAMPAIGN}/recordings/<uuid:uuid>/audio", held.audio, name="audio"),
]
