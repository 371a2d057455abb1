from django.urls import path

from collector.web.scores import changes, page

urlpatterns = [
    path("console/<slug:slug>/scores/", page.scores, name="scores"),
    path("console/<slug:slug>/scores/file", changes.add_file, name="score-file"),
    path("console/<slug:slug>/scores/model", changes.add_model, name="score-model"),
    path("console/<slug:slug>/scores/change", changes.change, name="change-system"),
]
