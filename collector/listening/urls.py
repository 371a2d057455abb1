"""Routes the listening page and its endpoints."""

from django.urls import path
from rest_framework.views import APIView

from collector.listening import api, views

LISTEN = "console/<slug:slug>/review/listen/"
urlpatterns = [
    path(LISTEN, views.listen, name="listen"),
    path(f"{LISTEN}<int:draw_id>/", views.takes, name="listen-takes"),
    path(f"{LISTEN}<int:draw_id>/decide", views.decide, name="listen-decide"),
]

DRAWS = "campaigns/<slug:slug>/review/draws"
ENDPOINTS: dict[str, type[APIView]] = {
    DRAWS: api.NextDrawView,
    f"{DRAWS}/<int:draw_id>/pass": api.DrawPassView,
}
