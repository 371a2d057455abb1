"""Routes the endpoints that create a campaign and change its settings."""

from rest_framework.views import APIView

from collector.campaign_files import api

CAMPAIGN = "campaigns/<slug:slug>"
ENDPOINTS: dict[str, type[APIView]] = {
    "campaigns": api.CampaignsView,
    f"{CAMPAIGN}/settings": api.SettingsView,
    f"{CAMPAIGN}/imports": api.ImportsView,
    f"{CAMPAIGN}/imports/<int:import_id>": api.ImportView,
}
