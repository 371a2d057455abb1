from django.urls import path

from collector.web.statistics import downloads, page

urlpatterns = [
    path("console/<slug:slug>/statistics/", page.show, name="statistics"),
    path("console/<slug:slug>/statistics/count/", page.count_again, name="statistics-count"),
    path("console/<slug:slug>/statistics/download/", downloads.download, name="statistics-file"),
]
