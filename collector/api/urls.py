from django.urls import path, re_path, register_converter
from django.urls.converters import UUIDConverter
from django.views.decorators.cache import never_cache
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.views import APIView

from collector.api import (
    campaigns,
    errors,
    membership,
    own_data,
    pay,
    progress,
    recordings,
    review,
    session,
    speakers,
    stimuli,
    team,
    transcripts,
)


class AnyCaseUUID(UUIDConverter):
    regex = UUIDConverter.regex.replace("a-f", "a-fA-F")  # iOS writes them in upper case.


register_converter(AnyCaseUUID, "any_uuid")

SPEAKER = "speakers/<any_uuid:speaker_id>"
ENDPOINTS: dict[str, type[APIView]] = {
    "schema": SpectacularJSONAPIView,
    **session.ENDPOINTS,
    **pay.ENDPOINTS,
    **review.ENDPOINTS,
    **team.ENDPOINTS,
    **transcripts.ENDPOINTS,
    "campaigns/<slug:slug>": campaigns.CampaignView,
    "campaigns/<slug:slug>/speakers": speakers.SpeakersView,
    f"{SPEAKER}/stimuli": stimuli.StimuliView,
    f"{SPEAKER}/skips": stimuli.SkipsView,
    f"{SPEAKER}/recordings/<any_uuid:uuid>": recordings.RecordingView,
    f"{SPEAKER}/recordings": recordings.RecordingsView,
    f"{SPEAKER}/recordings/<any_uuid:uuid>/audio": recordings.AudioView,
    f"{SPEAKER}/reports": stimuli.ReportsView,
    f"{SPEAKER}/consents": membership.ConsentsView,
    f"{SPEAKER}/team": membership.TeamView,
    f"{SPEAKER}/progress": progress.ProgressView,
    f"{SPEAKER}/data": own_data.OwnDataView,
    f"{SPEAKER}/withdrawal": own_data.OwnWithdrawalView,
    f"campaigns/<slug:slug>/{SPEAKER}/data": own_data.SpeakerDataView,
    f"campaigns/<slug:slug>/{SPEAKER}/withdrawal": own_data.SpeakerWithdrawalView,
}
urlpatterns = [path(route, never_cache(view.as_view())) for route, view in ENDPOINTS.items()]
urlpatterns.append(re_path("", errors.no_such_endpoint))
