"""Routes the Train page, its buttons and the download of a model."""

from django.urls import path

from collector.training import views

ROOT = "console/<slug:slug>/transcripts/train/"
urlpatterns = [
    path(ROOT, views.train_page, name="train"),
    path(f"{ROOT}<int:number>/change", views.change_model, name="change-model"),
    path(f"{ROOT}<int:number>/download", views.download, name="download-model"),
]
