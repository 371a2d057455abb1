"""Routes the endpoints that hand out, erase or recall personal data."""

from rest_framework.views import APIView

from collector.privacy import api

SPEAKER = "speakers/<any_uuid:speaker_id>"
ENDPOINTS: dict[str, type[APIView]] = {
    f"{SPEAKER}/data": api.OwnDataView,
    f"{SPEAKER}/withdrawal": api.OwnWithdrawalView,
    f"campaigns/<slug:slug>/{SPEAKER}/data": api.SpeakerDataView,
    f"campaigns/<slug:slug>/{SPEAKER}/withdrawal": api.SpeakerWithdrawalView,
    "campaigns/<slug:slug>/transcripts/<any_uuid:uuid>": api.TranscriptView,
}
