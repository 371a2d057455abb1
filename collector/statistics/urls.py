"""Routes the statistics page and its downloads."""

from django.urls import path

from collector.statistics import views

urlpatterns = [
    path("console/<slug:slug>/statistics/", views.statistics_page, name="statistics"),
    path("console/<slug:slug>/statistics/count/", views.count_again, name="statistics-count"),
    path("console/<slug:slug>/statistics/download/", views.download, name="statistics-file"),
]
