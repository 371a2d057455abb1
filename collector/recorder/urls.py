"""Routes the recorder, and the endpoints that it and native apps use."""

from django.urls import path
from rest_framework.views import APIView

from collector.recorder import api, views

urlpatterns = [
    path("", views.home, name="home"),
    path("c/<slug:slug>/", views.recorder, name="recorder"),
    path("c/<slug:slug>/manifest.json", views.manifest, name="manifest"),
    path("c/offline.js", views.service_worker, name="service-worker"),
    path("spoken/<slug:digest>.mp3", views.spoken, name="spoken"),
]

SPEAKER = "speakers/<any_uuid:speaker_id>"
ENDPOINTS: dict[str, type[APIView]] = {
    "campaigns/<slug:slug>": api.CampaignView,
    "campaigns/<slug:slug>/speakers": api.SpeakersView,
    f"{SPEAKER}/stimuli": api.StimuliView,
    f"{SPEAKER}/skips": api.SkipsView,
    f"{SPEAKER}/recordings/<any_uuid:uuid>": api.RecordingView,
    f"{SPEAKER}/recordings": api.RecordingsView,
    f"{SPEAKER}/recordings/<any_uuid:uuid>/audio": api.AudioView,
    f"{SPEAKER}/reports": api.ReportsView,
    f"{SPEAKER}/consents": api.ConsentsView,
    f"{SPEAKER}/team": api.TeamView,
    f"{SPEAKER}/progress": api.ProgressView,
}
