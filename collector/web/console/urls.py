from django.urls import path

from collector.web.console import campaigns, setup, spoken

CAMPAIGN = "console/<slug:slug>"
urlpatterns = [
    path("setup/<str:key>/", setup.setup, name="setup"),
    path("console/", campaigns.campaigns, name="console"),
    path(f"{CAMPAIGN}/settings/spoken/", spoken.spoken, name="spoken-texts"),
]
