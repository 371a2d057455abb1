from django.urls import path

from collector.web.review import agreement, audio, listing, queue

CAMPAIGN = "console/<slug:slug>"
urlpatterns = [
    path(f"{CAMPAIGN}/review/", queue.queue, name="review"),
    path(f"{CAMPAIGN}/review/list/", listing.recordings, name="review-list"),
    path(f"{CAMPAIGN}/review/agreement/", agreement.agreement, name="review-agreement"),
    path(f"{CAMPAIGN}/review/decide", listing.decide, name="review-decide"),
    path(f"{CAMPAIGN}/recordings/<uuid:uuid>/audio", audio.audio, name="audio"),
]
