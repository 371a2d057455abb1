"""Stores the forms that are being handled, or were a moment ago."""

from django.db import models


class Submission(models.Model):
    """One sending of a form. In the database, so that all web processes share it."""

    key = models.CharField(max_length=64, primary_key=True)
    browser = models.CharField(max_length=64)
    # Sealed with a key that only the same request gives. Null while the form is being handled.
    outcome = models.BinaryField(null=True)
    expires_at = models.DateTimeField(db_index=True)
