"""Routes the endpoints that hand out, erase or recall personal data."""

from rest_framework.views import APIView

from collector.privacy import api

SPEAKER = "speakers/<any_uuid:speaker_id>"
ANY_SPEAKER = "campaigns/<slug:slug>/speakers/<speaker:speaker_id>"
ENDPOINTS: dict[str, type[APIView]] = {
    f"{SPEAKER}/data": api.OwnDataView,
    f"{SPEAKER}/withdrawal": api.OwnWithdrawalView,
    f"{ANY_SPEAKER}/data": api.SpeakerDataView,
    f"{ANY_SPEAKER}/withdrawal": api.SpeakerWithdrawalView,
    "campaigns/<slug:slug>/transcripts/<recording:uuid>": api.TranscriptView,
}
