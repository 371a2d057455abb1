"""Routes the Train page, its buttons and the download of a model."""

from django.urls import path
from rest_framework.views import APIView

from collector.training import api, views

ROOT = "console/<slug:slug>/transcripts/train/"
urlpatterns = [
    path(ROOT, views.train_page, name="train"),
    path(f"{ROOT}<int:number>/change", views.change_model, name="change-model"),
    path(f"{ROOT}<int:number>/download", views.download, name="download-model"),
]

MODELS = "campaigns/<slug:slug>/models"
ENDPOINTS: dict[str, type[APIView]] = {
    MODELS: api.ModelsView,
    f"{MODELS}/<int:number>": api.ModelView,
    f"{MODELS}/<int:number>/stop": api.StopView,
    f"{MODELS}/<int:number>/use": api.UseView,
    f"{MODELS}/<int:number>/download": api.ModelDownloadView,
}
