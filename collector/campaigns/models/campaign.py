from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db import models

from collector.prepared import prepared
from qc.compensation import REQUIRED_S
from qc.rules import Rules

MONEY: dict[str, Any] = {"max_digits": 14, "decimal_places": 2, "default": Decimal(0)}


class Campaign(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=120)
    language = models.CharField(max_length=12, default="en")
    language_name = models.CharField(max_length=60, default="English")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    invite_only = models.BooleanField(default=False)
    eligibility_question = models.CharField(max_length=300, blank=True)
    instructions = models.TextField(blank=True)
    spoken = models.CharField(max_length=60, blank=True)  # The instructions aloud, in storage.
    currency = models.CharField(max_length=3, default="INR")
    questions = models.JSONField(default=list, blank=True)
    minimum_age = models.PositiveSmallIntegerField(default=18)
    target_hours = models.PositiveIntegerField(default=0)
    budget = models.DecimalField(**MONEY)  # Zero means that there is no limit.
    # [{"key": "gender" or a question's key, "value": ..., "speakers": the most}]
    quotas = models.JSONField(default=list, blank=True)
    spot_check_percent = models.PositiveSmallIntegerField(default=2)
    second_review_percent = models.PositiveSmallIntegerField(default=10)
    checks_off = models.JSONField(default=list, blank=True)  # Names of deep checks.
    whisper_model = models.CharField(max_length=200, blank=True)
    voice_model = models.CharField(max_length=200, blank=True)
    rule_values = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def rules(self) -> Rules:
        return Rules(**self.rule_values)

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    def current_consent(self) -> "ConsentVersion":
        return self.consent_versions.latest("version")

    def current_terms(self) -> "Terms":
        return self.terms.latest("pk")

    def lock(self) -> None:
        """Inside a transaction: wait for everything else that changes this campaign's credit."""
        _locked(self.pk)


@prepared
def _locked(pk: int) -> models.QuerySet[Campaign, int]:
    return (
        Campaign.objects.filter(pk=pk).select_for_update(no_key=True).values_list("pk", flat=True)
    )


class ConsentVersion(models.Model):
    """What speakers agreed to. Never edited: a change is a new version."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="consent_versions")
    version = models.PositiveIntegerField()
    text = models.TextField()
    spoken = models.CharField(max_length=60, blank=True)
    contact = models.CharField(max_length=200, blank=True)
    ethics_reference = models.CharField(max_length=200, blank=True)
    retention_months = models.PositiveSmallIntegerField(default=60)
    release_licence = models.CharField(max_length=100, blank=True)
    allows_voice_comparison = models.BooleanField(default=False)
    allows_gender_check = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "version"], name="one_text_a_version")
        ]


class Terms(models.Model):
    """What speakers and volunteers were promised on joining. A change is a new row."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="terms")
    required_s = models.PositiveIntegerField(default=REQUIRED_S)
    qualifying_pay = models.DecimalField(**MONEY)
    extra_minute_pay = models.DecimalField(**MONEY)
    extra_pay_cap = models.DecimalField(**MONEY)
    volunteer_fee = models.DecimalField(**MONEY)  # For each qualified speaker.
    team_bonus = models.DecimalField(**MONEY)
    team_size = models.PositiveSmallIntegerField(default=45)
    waits_for_team = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def required_ms(self) -> int:
        return self.required_s * 1000

    @property
    def is_paid(self) -> bool:
        return bool(self.qualifying_pay or (self.extra_minute_pay and self.extra_pay_cap))


class Role(models.Model):
    class Kind(models.TextChoices):
        COORDINATOR = "coordinator"
        REVIEWER = "reviewer"
        VOLUNTEER = "volunteer"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="roles")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="roles")
    kind = models.CharField(max_length=12, choices=Kind)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "user", "kind"], name="one_role_of_a_kind")
        ]
