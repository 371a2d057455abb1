from django.conf import settings
from django.db import models

from accounts.codes import new_code
from collector.campaigns.models.campaign import Campaign, Terms


def new_team_code() -> str:
    return new_code(8)


class Team(models.Model):
    """The speakers whom one volunteer recruits. Its code is the invite."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="teams")
    volunteer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="teams"
    )
    terms = models.ForeignKey(Terms, models.PROTECT, related_name="teams")
    name = models.CharField(max_length=120)
    code = models.CharField(max_length=12, unique=True, default=new_team_code)

    def __str__(self) -> str:
        return self.name
