from django.urls import path

from collector.web.transcripts import gold, listing, managing, own

ROOT = "console/<slug:slug>/transcripts/"
urlpatterns = [
    path(ROOT, own.work, name="transcripts"),
    path(f"{ROOT}progress/", managing.overview, name="transcripts-progress"),
    path(f"{ROOT}hand-out/", managing.hand_out, name="transcripts-hand-out"),
    path(f"{ROOT}move", managing.move, name="transcripts-move"),
    path(f"{ROOT}guidelines/", managing.write_guidelines, name="transcripts-guidelines"),
    path(f"{ROOT}list/", listing.transcripts, name="transcripts-list"),
    path(f"{ROOT}list/<uuid:uuid>/", listing.history, name="transcripts-history"),
    path(f"{ROOT}gold/", gold.gold_sets, name="gold-sets"),
    path(f"{ROOT}gold/<int:gold_id>/", gold.gold_set, name="gold-set"),
]
