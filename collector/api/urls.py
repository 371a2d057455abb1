from django.urls import path
from django.views.decorators.cache import never_cache
from drf_spectacular.views import SpectacularJSONAPIView

from collector.api import campaigns, progress, recordings, session, speakers, stimuli

SPEAKER = "speakers/<uuid:speaker_id>"
ENDPOINTS = {
    "schema": SpectacularJSONAPIView,
    **session.ENDPOINTS,
    "campaigns/<slug:slug>": campaigns.CampaignView,
    "campaigns/<slug:slug>/speakers": speakers.SpeakersView,
    f"{SPEAKER}/stimuli": stimuli.StimuliView,
    f"{SPEAKER}/skips": stimuli.SkipsView,
    f"{SPEAKER}/recordings/<uuid:uuid>": recordings.RecordingView,
    f"{SPEAKER}/progress": progress.ProgressView,
}
urlpatterns = [path(route, never_cache(view.as_view())) for route, view in ENDPOINTS.items()]
