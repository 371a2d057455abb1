"""What the deep lane found. Each result names the model that gave it."""

from django.db import models

from collector.campaigns.models import Campaign, Speaker
from collector.recordings.models import Recording


class Draft(models.Model):
    """Text that nobody here has checked, and how it bears on the picture."""

    class Kind(models.TextChoices):
        MACHINE = "machine draft"
        IMPORTED = "imported"
        CAPTIONS = "captions"

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    kind = models.CharField(max_length=13, choices=Kind, default=Kind.MACHINE)
    model = models.CharField(max_length=200)
    text = models.TextField()
    pieces = models.JSONField()  # [start_s, end_s, text], then the speaker's label if known.
    language = models.CharField(max_length=12, blank=True)
    # Null until there is enough to compare with.
    caption_overlap = models.FloatField(null=True)
    frequent_overlap = models.FloatField(null=True)
    relevance = models.FloatField(null=True)
    matched = models.JSONField(default=list)


class Turn(models.Model):
    """Who spoke when, as a machine heard it. Turns can overlap, and labels are local."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="turns")
    model = models.CharField(max_length=200)
    start_s = models.FloatField()
    end_s = models.FloatField()
    label = models.CharField(max_length=20)

    class Meta:
        ordering = ["start_s"]


class Estimate(models.Model):
    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    quality = models.FloatField(null=True)
    quality_model = models.CharField(max_length=200, blank=True)
    gender = models.CharField(max_length=6, blank=True)
    gender_model = models.CharField(max_length=200, blank=True)


class Embedding(models.Model):
    """A take's main voice. Kept only under a consent that allows comparing voices."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    model = models.CharField(max_length=200)
    vector = models.BinaryField()


class VoicePrint(models.Model):
    speaker = models.OneToOneField(Speaker, models.CASCADE, primary_key=True)
    model = models.CharField(max_length=200)
    vector = models.BinaryField()
    seconds = models.FloatField()


class SpeakerChecks(models.Model):
    """How far a speaker's deep checks have come, so that no page has to count their jobs."""

    class Stage(models.TextChoices):
        CHECKING = "checking"
        MATCHING = "matching"
        DONE = "done"

    speaker = models.OneToOneField(Speaker, models.CASCADE, primary_key=True, related_name="checks")
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="speaker_checks")
    stage = models.CharField(max_length=8, choices=Stage, default=Stage.CHECKING)
    updated_at = models.DateTimeField(auto_now=True)
    # A coordinator chose to pay without waiting for the checks now under way.
    waived = models.BooleanField(default=False)
    # The flagged speech that a coordinator has already looked at, and allowed.
    allowed_ms = models.PositiveIntegerField(default=0)
    heard_female = models.PositiveIntegerField(default=0)
    heard_male = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["campaign", "stage"])]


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
