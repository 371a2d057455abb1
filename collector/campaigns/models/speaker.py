import uuid

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from collector.campaigns.models.campaign import Campaign, ConsentVersion, Terms
from collector.campaigns.models.team import Team


class Speaker(models.Model):
    class Gender(models.TextChoices):
        FEMALE = "female", _("Female")
        MALE = "male", _("Male")
        OTHER = "other", _("Other")
        UNDISCLOSED = "undisclosed", _("Prefer not to say")

    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="speakers")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="speakers"
    )
    # Stays when a guest's speaker moves to an account, so that the guest's token still uploads.
    joined_as = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    join_key = models.CharField(max_length=64, null=True, unique=True)
    # "source's pk:their id there". They were never recruited, and are never paid.
    imported_as = models.CharField(max_length=300, null=True, unique=True)
    age_band = models.CharField(max_length=7, blank=True, db_default="")  # If that is all we know.
    terms = models.ForeignKey(Terms, models.PROTECT, related_name="speakers")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="speakers")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="merged")

    name = models.CharField(max_length=120, blank=True)
    birth_year = models.PositiveSmallIntegerField(null=True)
    birth_month = models.PositiveSmallIntegerField(null=True)
    gender = models.CharField(max_length=12, choices=Gender, default=Gender.UNDISCLOSED)
    answers = models.JSONField(default=dict)

    # Whole milliseconds add up exactly. Only recordings.credit writes these four.
    credited_ms = models.PositiveIntegerField(default=0)
    qualified_at = models.DateTimeField(null=True)
    # The credit that pay is owed for, where erasing takes has left less; and the undoubted part.
    kept_ms = models.PositiveIntegerField(default=0, db_default=0)
    kept_sure_ms = models.PositiveIntegerField(default=0, db_default=0)

    joined_at = models.DateTimeField(auto_now_add=True)
    last_take_at = models.DateTimeField(null=True)
    paused_at = models.DateTimeField(null=True)
    ran_out_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)  # From then on, a blank row for the ledger.
    purged_at = models.DateTimeField(null=True)  # Name, birth month and contact have been erased.

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def pseudonym(self) -> str:
        return f"S{self.pk:05d}"

    @property
    def person_id(self) -> int:
        """Merged speakers are one person, known by the speaker that they were merged into."""
        return self.merged_into_id or self.pk

    @property
    def is_paused(self) -> bool:
        return bool(self.paused_at or (self.merged_into and self.merged_into.paused_at))

    def same_person(self) -> "models.QuerySet[Speaker]":
        return speakers_who_are(self.person_id)


def speakers_who_are(person: int) -> models.QuerySet[Speaker]:
    return Speaker.objects.filter(models.Q(pk=person) | models.Q(merged_into=person))


class Consent(models.Model):
    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="consents")
    version = models.ForeignKey(ConsentVersion, models.PROTECT, related_name="consents")
    given_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["speaker", "version"], name="agreed_once")]
