"""Routes the transcript pages, the editor and its endpoints, and the scores."""

from django.urls import path
from rest_framework.views import APIView

from collector.transcripts import api, batches_api, gold_views, local_copies, views
from collector.transcripts.scoring import api as scoring_api
from collector.transcripts.scoring import views as scoring

ROOT = "console/<slug:slug>/transcripts/"
SCORES = "console/<slug:slug>/scores/"
urlpatterns = [
    path(ROOT, views.work_page, name="transcripts"),
    path(f"{ROOT}claim", views.check_next, name="transcripts-claim"),
    path(f"{ROOT}progress/", views.progress_page, name="transcripts-progress"),
    path(f"{ROOT}hand-out/", views.hand_out, name="transcripts-hand-out"),
    path(f"{ROOT}move", views.move, name="transcripts-move"),
    path(f"{ROOT}guidelines/", views.write_guidelines, name="transcripts-guidelines"),
    path(f"{ROOT}list/", views.list_page, name="transcripts-list"),
    path(f"{ROOT}list/<recording:uuid>/", views.history_page, name="transcripts-history"),
    path(f"{ROOT}gold/", gold_views.gold_sets_page, name="gold-sets"),
    path(f"{ROOT}gold/<int:gold_id>/", gold_views.gold_set_page, name="gold-set"),
    path(f"{ROOT}<recording:uuid>/", views.editor, name="editor"),
    path(SCORES, scoring.scores, name="scores"),
    path(f"{SCORES}clips.csv", scoring.list_clips, name="score-clips"),
    path(f"{SCORES}file", scoring.add_file, name="score-file"),
    path(f"{SCORES}model", scoring.add_model, name="score-model"),
    path(f"{SCORES}change", scoring.change_system, name="change-system"),
]

# Saving one can recall a release, so `privacy` routes the transcript itself.
ALL = "campaigns/<slug:slug>/transcripts"
HAND_OUTS, GOLD = "campaigns/<slug:slug>/hand-outs", "campaigns/<slug:slug>/gold-sets"
ENDPOINTS: dict[str, type[APIView]] = {
    "transcript-recalls": local_copies.RecallsView,
    ALL: api.WorkView,
    f"{ALL}/claim": api.ClaimView,
    f"{ALL}/<recording:uuid>/audio": api.AudioView,
    f"{ALL}/<recording:uuid>/video": api.VideoView,
    f"{ALL}/<recording:uuid>/waveform": api.WaveformView,
    "campaigns/<slug:slug>/transcribers": batches_api.TranscribersView,
    HAND_OUTS: batches_api.HandOutsView,
    f"{HAND_OUTS}/<int:batch_id>": batches_api.HandOutView,
    f"{HAND_OUTS}/<int:batch_id>/transcripts": batches_api.HandOutTranscriptsView,
    f"{HAND_OUTS}/<int:batch_id>/reassignment": batches_api.ReassignmentView,
    "campaigns/<slug:slug>/scores": scoring_api.ScoresView,
    "campaigns/<slug:slug>/scores/systems": scoring_api.SystemsView,
    "campaigns/<slug:slug>/scores/systems/<int:system_id>": scoring_api.SystemView,
    GOLD: batches_api.GoldSetsView,
    f"{GOLD}/preview": batches_api.GoldPreviewView,
    f"{GOLD}/<int:gold_id>": batches_api.GoldSetView,
    f"{GOLD}/<int:gold_id>/clips": batches_api.GoldClipsView,
}
