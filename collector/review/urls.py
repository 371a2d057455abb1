"""Routes the review pages and endpoints."""

from django.urls import path
from rest_framework.views import APIView

from collector.review import api, views

CAMPAIGN = "console/<slug:slug>"
urlpatterns = [
    path(f"{CAMPAIGN}/review/", views.queue, name="review"),
    path(f"{CAMPAIGN}/review/list/", views.recordings, name="review-list"),
    path(f"{CAMPAIGN}/review/agreement/", views.agreement, name="review-agreement"),
    path(f"{CAMPAIGN}/review/decide", views.decide, name="review-decide"),
    path(f"{CAMPAIGN}/recordings/<recording:uuid>/audio", views.audio, name="audio"),
]

REVIEW = "campaigns/<slug:slug>/review"
RECORDING = f"{REVIEW}/recordings/<recording:uuid>"
ENDPOINTS: dict[str, type[APIView]] = {
    f"{REVIEW}/claims": api.ClaimsView,
    f"{REVIEW}/passes": api.PassesView,
    f"{REVIEW}/decisions": api.DecisionsView,
    f"{REVIEW}/recordings": api.ListView,
    RECORDING: api.CaseView,
    f"{RECORDING}/pass": api.PassView,
    f"{RECORDING}/audio": api.AudioView,
    f"{RECORDING}/second-opinion": api.SecondOpinionView,
    f"{RECORDING}/undo": api.UndoView,
    f"{REVIEW}/agreement": api.AgreementView,
    f"{REVIEW}/disagreements": api.DisagreementsView,
}
