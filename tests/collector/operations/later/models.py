from django.db import models


class Note(models.Model):
    speaker = models.ForeignKey("campaigns.Speaker", models.CASCADE)
    text = models.TextField(default="")
