"""Defines an uploaded translation. In the database, it reaches every machine and backup."""

from django.db import models


class Translation(models.Model):
    code = models.CharField(max_length=12, primary_key=True)
    texts = models.JSONField()  # By their English words.
    uploaded_at = models.DateTimeField(auto_now=True)
