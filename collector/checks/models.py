from django.db import models

from collector.recordings.models import Recording


class StoredFingerprint(models.Model):
    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    data = models.BinaryField()


class FingerprintKey(models.Model):
    """The largest table by far, so it is two integers and one index, with no foreign key.

    Rows are removed by key, from the recording's stored fingerprint.
    """

    pk = models.CompositePrimaryKey("key", "recording_id")
    key = models.BigIntegerField()
    recording_id = models.IntegerField()
