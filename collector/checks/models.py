"""Defines the fingerprint and rhythm indexes, and the deep lane's results.

Each deep result names the model that gave it.
"""

from django.db import models

from collector.campaigns.models import Campaign, Speaker
from collector.recordings.models import Recording


class StoredFingerprint(models.Model):
    """A recording's whole fingerprint, for comparing once the index names it as a candidate."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    data = models.BinaryField()


class FingerprintKey(models.Model):
    """An entry of the fingerprint index: one key of one recording.

    This is the largest table by far, so it is two integers and one index, with no foreign key. Rows
    are removed by key, from the recording's stored fingerprint.
    """

    pk = models.CompositePrimaryKey("key", "recording_id")
    key = models.BigIntegerField()
    recording_id = models.IntegerField()


class StoredRhythm(models.Model):
    """A take's rhythm, for comparing once the index names it as a candidate."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    envelope = models.BinaryField()
    keys = models.BinaryField()  # Those of its index rows, as 64-bit integers.


class RhythmKey(models.Model):
    """An entry of the rhythm index: one landmark of one take.

    Like `FingerprintKey` it has no foreign key, and rows are removed by key.
    """

    pk = models.CompositePrimaryKey("key", "recording_id")
    key = models.BigIntegerField()  # Its high bits are the campaign's id.
    recording_id = models.IntegerField()
    frame = models.IntegerField()
    code = models.BigIntegerField()


class Draft(models.Model):
    """A recording's unverified text, and its relevance to the picture."""

    class Kind(models.TextChoices):
        MACHINE = "machine draft"
        IMPORTED = "imported"
        CAPTIONS = "captions"

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    kind = models.CharField(max_length=13, choices=Kind, default=Kind.MACHINE)
    model = models.CharField(max_length=200)
    is_supplied = models.BooleanField(default=False, db_default=False)  # By another system.
    text = models.TextField()
    # An import's text in standard spelling: see `standard_spelling.by_piece`.
    standard_text = models.TextField(blank=True, default="", db_default="")
    pieces = models.JSONField()  # [start_s, end_s, text], then the speaker's label if known.
    words = models.JSONField(default=list)  # [start_s, end_s, word, confidence], if it gives them.
    confidence = models.FloatField(null=True)  # The recogniser's, from 0 to 1.
    language = models.CharField(max_length=12, blank=True)
    # Null until there is enough to compare with.
    caption_overlap = models.FloatField(null=True)
    frequent_overlap = models.FloatField(null=True)
    relevance = models.FloatField(null=True)
    matched = models.JSONField(default=list)
    agreement = models.FloatField(null=True)  # With the sentence, if one was read.

    class Meta:
        indexes = [
            models.Index(fields=["confidence", "recording"]),  # For least certain first.
            models.Index(
                fields=["model", "recording"],
                condition=models.Q(agreement__isnull=False),
                name="drafts_of_sentences",
            ),
        ]


class Turn(models.Model):
    """A span in which one voice speaks. Turns can overlap, and labels are local to a recording."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="turns")
    model = models.CharField(max_length=200)
    start_s = models.FloatField()
    end_s = models.FloatField()
    label = models.CharField(max_length=20)

    class Meta:
        ordering = ["start_s"]


class Estimate(models.Model):
    """The models' estimates of a recording's sound quality and its speaker's gender."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    quality = models.FloatField(null=True)
    quality_model = models.CharField(max_length=200, blank=True)
    gender = models.CharField(max_length=6, blank=True)
    gender_model = models.CharField(max_length=200, blank=True)


class Embedding(models.Model):
    """The vector of a take's main voice, kept only if the consent allows comparing voices."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    model = models.CharField(max_length=200)
    vector = models.BinaryField()


class VoicePrint(models.Model):
    """The vector of a speaker's voice, made from the embeddings of their takes."""

    speaker = models.OneToOneField(Speaker, models.CASCADE, primary_key=True)
    model = models.CharField(max_length=200)
    vector = models.BinaryField()
    seconds = models.FloatField()


class VoiceMatch(models.Model):
    """Two speakers who sound like one person. `first` joined earlier."""

    class State(models.TextChoices):
        OPEN = "open"
        DISMISSED = "dismissed"
        REFUSED = "refused"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="voice_matches")
    first = models.ForeignKey(Speaker, models.CASCADE, related_name="+")
    second = models.ForeignKey(Speaker, models.CASCADE, related_name="+")
    score = models.FloatField()
    model = models.CharField(max_length=200)
    state = models.CharField(max_length=9, choices=State, default=State.OPEN)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="matched_once")]
