from django.urls import include, path

from collector.web.sign_in import adopt, login, mail

urlpatterns = [
    path("accounts/login/", login.LoginView.as_view()),
    path("accounts/password/reset/", mail.reset_password),
    path("accounts/", include("allauth.urls")),
    path("accounts/adopt/", adopt.adopt, name="adopt"),
    path("api/auth/", include("allauth.headless.urls")),
]
