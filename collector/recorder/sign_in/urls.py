"""Routes the sign-in pages, and the endpoints for sessions, tokens and recovery."""

from django.urls import include, path
from rest_framework.views import APIView

from collector.recorder.sign_in import api, views

urlpatterns = [
    path("accounts/login/", views.LoginView.as_view()),
    path("accounts/password/reset/", views.reset_password),
    path("accounts/", include("allauth.urls")),
    path("accounts/adopt/", views.adopt, name="adopt"),
    path("api/auth/", include("allauth.headless.urls")),
]

ENDPOINTS: dict[str, type[APIView]] = {
    "session": api.SessionView,
    "phone": api.PhoneView,
    "speakers/<any_uuid:speaker_id>/session": api.SpeakerSessionView,
    "speakers/<any_uuid:speaker_id>/recovery-code": api.SpeakerCodeView,
    "tokens": api.TokensView,
    "recovery-code": api.RecoveryCodeView,
    "recover": api.RecoverView,
    "adoptable": api.AdoptableView,
    "adopt": api.AdoptView,
}
