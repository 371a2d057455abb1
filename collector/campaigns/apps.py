"""Ends the other ways to an account's speakers when the account is signed out everywhere."""

from django.apps import AppConfig


class CampaignsConfig(AppConfig):
    name = "collector.campaigns"

    def ready(self) -> None:
        from accounts.models import signed_out_everywhere
        from collector.campaigns.access import end_for_account

        signed_out_everywhere.connect(end_for_account)
