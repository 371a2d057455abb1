from rest_framework.views import APIView

from collector.api.transcripts import editing

ALL = "campaigns/<slug:slug>/transcripts"
ENDPOINTS: dict[str, type[APIView]] = {
    ALL: editing.WorkView,
    f"{ALL}/<any_uuid:uuid>": editing.TranscriptView,
    f"{ALL}/<any_uuid:uuid>/audio": editing.AudioView,
    f"{ALL}/<any_uuid:uuid>/video": editing.VideoView,
    f"{ALL}/<any_uuid:uuid>/waveform": editing.WaveformView,
}
