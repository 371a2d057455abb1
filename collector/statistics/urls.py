"""Routes the statistics page, its downloads and its endpoint."""

from django.urls import path
from rest_framework.views import APIView

from collector.statistics import api, views

urlpatterns = [
    path("console/<slug:slug>/statistics/", views.statistics_page, name="statistics"),
    path("console/<slug:slug>/statistics/count/", views.count_again, name="statistics-count"),
    path("console/<slug:slug>/statistics/download/", views.download, name="statistics-file"),
]
ENDPOINTS: dict[str, type[APIView]] = {"campaigns/<slug:slug>/statistics": api.StatisticsView}
