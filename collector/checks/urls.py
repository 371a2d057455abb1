"""Routes the Checks page and its actions."""

from django.urls import path

from collector.checks import views

CHECKS = "console/<slug:slug>/checks/"
urlpatterns = [
    path(CHECKS, views.checks, name="checks"),
    path(f"{CHECKS}retry", views.retry_checks, name="retry-checks"),
    path(f"{CHECKS}again", views.run_again, name="check-again"),
]
