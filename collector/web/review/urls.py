from django.urls import path

from collector.web.review import held

CAMPAIGN = "console/<slug:slug>"
urlpatterns = [
    path(f"{CAMPAIGN}/review/", held.held, name="review"),
    path(f"{CAMPAIGN}/recordings/<uuid:uuid>/decide", held.decide, name="decide"),
    path(f"{CAMPAIGN}/recordings/<uuid:uuid>/audio", held.audio, name="audio"),
]
