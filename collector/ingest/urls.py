"""Routes the Sources page."""

from django.urls import path

from collector.ingest import views

urlpatterns = [
    path("console/<slug:slug>/sources/", views.sources, name="sources"),
    path("console/<slug:slug>/sources/remove", views.remove, name="remove-source"),
    path("console/<slug:slug>/sources/licence", views.change_licence, name="source-licence"),
]
