"""Stores how much of each allowance has been used."""

from django.db import models


class Usage(models.Model):
    """How much of one allowance one client has used. In the database, so all servers share it."""

    key = models.CharField(max_length=80, primary_key=True)
    used = models.BigIntegerField(default=0)
    expires_at = models.DateTimeField(db_index=True)
