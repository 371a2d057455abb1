"""Defines campaigns, with their languages, terms, consent, roles, teams, speakers, pool and log."""

import json
import random
import uuid
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db import models
from django.utils.text import get_text_list
from django.utils.translation import gettext_lazy as _

from accounts.codes import new_code
from collector.campaigns import locks
from collector.core import sql
from qc.flags import DEEP_CHECKS, NEED_TRANSCRIPT
from qc.rules import REQUIRED_S, Rules
from stimuli.models import Stimulus

OLDEST = 120  # Years.
MONEY: dict[str, Any] = {"max_digits": 14, "decimal_places": 2, "default": Decimal(0)}


class Campaign(models.Model):
    """One collection: its languages, profile questions, limits and rules."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=120)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    invite_only = models.BooleanField(default=False)
    eligibility_question = models.CharField(max_length=300, blank=True)
    instructions = models.TextField(blank=True)
    spoken = models.CharField(max_length=60, blank=True)  # The instructions aloud, in storage.
    currency = models.CharField(max_length=3, default="INR")
    questions = models.JSONField(default=list, blank=True)  # questions.py gives their form.
    # Removed questions, and questions with their removed choices, which answers may still name.
    former_questions = models.JSONField(default=list, blank=True)
    minimum_age = models.PositiveSmallIntegerField(default=18)
    target_hours = models.PositiveIntegerField(default=0)
    budget = models.DecimalField(**MONEY)  # Zero means that there is no limit.
    # What staff earn for the work that they do now. Each piece of work keeps the rate of its day.
    transcribed_minute_pay = models.DecimalField(**MONEY)
    decision_pay = models.DecimalField(**MONEY)
    spot_check_percent = models.PositiveSmallIntegerField(default=2)
    second_review_percent = models.PositiveSmallIntegerField(default=10)
    # The share of speakers whom a reviewer hears before they are paid.
    listen_percent = models.PositiveSmallIntegerField(default=100)
    checks_off = models.JSONField(default=list, blank=True)  # Names of deep checks.
    recogniser = models.CharField(max_length=200, blank=True)
    voice_model = models.CharField(max_length=200, blank=True)
    rule_values = models.JSONField(default=dict, blank=True)
    mix = models.JSONField(default=dict, blank=True)  # Shares of the kinds of stimulus, if set.
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def rules(self) -> Rules:
        return Rules(**self.rule_values)

    def latest_rules(self) -> Rules:
        """Read the rules again, as they may have changed since this row was loaded."""
        select = "SELECT CAST(rule_values AS text) FROM campaigns_campaign WHERE id = %s"
        return Rules(**json.loads(sql.rows(select, self.pk)[0][0]))

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def pays_staff(self) -> bool:
        return bool(self.transcribed_minute_pay or self.decision_pay)

    @property
    def deep_checks(self) -> set[str]:
        """The deep checks that are switched on, and have what they need to run."""
        checks = DEEP_CHECKS.keys() - self.checks_off
        return checks if "transcript" in checks else checks - NEED_TRANSCRIPT

    @property
    def first_language(self) -> "Language":
        """The language of a page that names none."""
        return self.languages.earliest("pk")

    @property
    def languages_in_words(self) -> str:
        return get_text_list(list(self.languages.values_list("name", flat=True)), "or")

    def name_of_language(self, code: str) -> str:
        """Return a language's name, or its code if it has been removed."""
        return str(self.languages.filter(code=code).first() or code)

    def current_consent(self) -> "ConsentVersion":
        return self.consent_versions.latest("version")

    def current_terms(self) -> "Terms":
        return self.terms.latest("pk")

    def kept_fees(self) -> dict[int, int]:
        """For each person whose fee a volunteer kept on being removed, the id of that team."""
        kept = self.teams.exclude(kept_recruits=[]).values_list("pk", "kept_recruits")
        team_of = {speaker: team for team, speakers in kept for speaker in speakers}
        if team_of:
            merged = self.speakers.filter(merged_into__isnull=False).order_by("pk")
            for speaker, survivor in merged.values_list("pk", "merged_into"):
                if speaker in team_of:
                    team_of.setdefault(survivor, team_of.pop(speaker))
        return team_of

    def lock(self) -> None:
        """Wait for all else that changes this campaign's credit. Call it in a transaction."""
        locks.take_alone(self.pk)


class Language(models.Model):
    """One of a campaign's languages. Speakers, recordings and stimuli name it by its code."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="languages")
    code = models.CharField(max_length=12)
    name = models.CharField(max_length=60)  # In English.
    # Where one of these is blank, the campaign's own stands.
    eligibility_question = models.CharField(max_length=300, blank=True)
    instructions = models.TextField(blank=True)
    spoken = models.CharField(max_length=60, blank=True)
    recogniser = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["campaign", "code"], name="language_once")]

    def __str__(self) -> str:
        return self.name


class Quota(models.Model):
    """The most speakers, or hours, that a campaign wants from one cell. Blank means any."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="quotas")
    answers = models.JSONField(default=dict)  # The values of choices, by their question's key.
    gender = models.CharField(max_length=12, blank=True)
    language = models.CharField(max_length=12, blank=True)
    min_age = models.PositiveSmallIntegerField(default=0)
    max_age = models.PositiveSmallIntegerField(default=OLDEST)
    speakers = models.PositiveIntegerField(null=True)  # Exactly one of these two is set.
    hours = models.FloatField(null=True)


class ConsentVersion(models.Model):
    """A consent text and what it allows. Once a campaign opens, a change is a new version."""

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
    # It says that a take may be sent to a transcription server.
    allows_transcription_server = models.BooleanField(default=False)
    # It says that hashes of a paid take outlast its erasure. Only old versions do not.
    allows_erased_hashes = models.BooleanField(default=True)
    # The languages in which it says what the version before said. Their speakers are not asked.
    unchanged_in = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "version"], name="one_text_a_version")
        ]


class ConsentText(models.Model):
    """What one language has of its own in a version of the consent: its words, or their audio."""

    version = models.ForeignKey(ConsentVersion, models.CASCADE, related_name="texts")
    language = models.CharField(max_length=12)
    text = models.TextField(blank=True)  # If blank, the version's.
    spoken = models.CharField(max_length=60, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "language"], name="one_text_a_language")
        ]


class Terms(models.Model):
    """The pay promised to speakers and volunteers who join. Once promised, it never changes."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="terms")
    required_s = models.PositiveIntegerField(default=REQUIRED_S)
    # The most speech in sentences read aloud that earns credit.
    reading_s = models.PositiveIntegerField(default=0)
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
    languages = models.JSONField(default=list)  # The codes that a reviewer works in. Empty for all.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "user", "kind"], name="one_role_of_a_kind")
        ]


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
    # A removed volunteer earns no new fee. They keep those for the people who had qualified in the
    # team by then, whose ids these are, even if those people move or the volunteer comes back.
    volunteer_removed = models.BooleanField(default=False, db_default=False)
    kept_recruits = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name


class Speaker(models.Model):
    """A contributor in one campaign, or a voice that an import names."""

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
    join_key = models.CharField(max_length=64, null=True, unique=True)
    # "source's pk:their id there". They were never recruited, and are never paid.
    imported_as = models.CharField(max_length=300, null=True, unique=True)
    age_band = models.CharField(max_length=7, blank=True, db_default="")  # If that is all we know.
    terms = models.ForeignKey(Terms, models.PROTECT, related_name="speakers")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="speakers")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="merged")
    # What a merge changed, so that recordings.merges can undo it. `merged_into` is the end of the
    # chain of `merged_with`. A survivor may hold the terms and the team of another in that chain.
    merged_with = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    own_terms = models.ForeignKey(Terms, models.PROTECT, null=True, related_name="+")
    team_is_borrowed = models.BooleanField(default=False, db_default=False)

    language = models.CharField(max_length=12)  # The one that they chose to speak.
    name = models.CharField(max_length=120, blank=True)
    birth_year = models.PositiveSmallIntegerField(null=True)
    birth_month = models.PositiveSmallIntegerField(null=True)
    gender = models.CharField(max_length=12, choices=Gender, default=Gender.UNDISCLOSED)
    answers = models.JSONField(default=dict)

    # Whole milliseconds add up exactly. Only recordings.credit writes these five, and `own_terms`.
    credited_ms = models.PositiveIntegerField(default=0)
    heard_ms = models.PositiveIntegerField(default=0, db_default=0)  # Of those, in heard takes.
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
        """The id that merged speakers share: that of the speaker whom they were merged into."""
        return self.merged_into_id or self.pk

    @property
    def is_paused(self) -> bool:
        return bool(self.paused_at or (self.merged_into and self.merged_into.paused_at))

    def lock(self) -> None:
        """Wait for all else that changes this person's credit. Call it in a transaction."""
        locks.share(self.campaign_id, self.pk)

    def same_person(self) -> "models.QuerySet[Speaker]":
        """Return this speaker and all who are merged with them."""
        return speakers_who_are(self.person_id)


# Those who are qualified, or were when they erased takes.
HAS_QUALIFIED = models.Q(qualified_at__isnull=False) | models.Q(kept_ms__gt=0)


def speakers_who_are(person: int) -> models.QuerySet[Speaker]:
    """Return the speakers who have this `person_id`."""
    return Speaker.objects.filter(models.Q(pk=person) | models.Q(merged_into=person))


class Access(models.Model):
    """A guest's way to a speaker whom another user holds, such as one opened by a recovery code."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="access")
    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="access")
    # The speaker has left this phone, which may still send the takes that wait on it.
    sends_only = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "speaker"], name="access_once")]


class RecoveryCode(models.Model):
    """The digest of the code that opens a speaker on another phone."""

    speaker = models.OneToOneField(Speaker, models.CASCADE, related_name="recovery_code")
    # Not unique: a code from format 1 opens every speaker that its guest held.
    digest = models.CharField(max_length=64, db_index=True)


class Consent(models.Model):
    """A speaker's agreement to one version of the consent text."""

    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="consents")
    version = models.ForeignKey(ConsentVersion, models.PROTECT, related_name="consents")
    given_at = models.DateTimeField(auto_now_add=True)
    # The text and its notices in the language that was shown. Older consents have none.
    wording = models.TextField(blank=True, db_default="")
    # Whose text it was, since a speaker's language can be corrected. Empty means the speaker's.
    language = models.CharField(max_length=12, blank=True, db_default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["speaker", "version"], name="agreed_once")]


class AuditEntry(models.Model):
    """A line of the log of who did what. Append-only, and speakers appear by pseudonym alone."""

    class Kind(models.TextChoices):
        DECISION = "decision"
        PAYMENT = "payment"
        RULES = "rules"
        CAMPAIGN = "campaign"
        POOL = "pool"
        PEOPLE = "people"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="audit")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    speaker = models.ForeignKey(Speaker, models.SET_NULL, null=True, related_name="audit")
    kind = models.CharField(max_length=10, choices=Kind)
    summary = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["campaign", "kind"])]


class Invitation(models.Model):
    """A link that gives one person one role, once."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="invitations")
    kind = models.CharField(max_length=12, choices=Role.Kind)
    languages = models.JSONField(default=list)  # For the role.
    name = models.CharField(max_length=120)
    email = models.EmailField(blank=True)
    phone = models.CharField(max_length=40, blank=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    accepted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()


class Audience(models.Model):
    """The speakers whom some stimuli are limited to: those in any one of its groups."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="audiences")
    # [{"language", "gender" or a question's key: the value that a speaker must have}]
    groups = models.JSONField()


def draw_place() -> float:
    return random.random()


class PoolEntry(models.Model):
    """A stimulus in one campaign's pool: whom it is for, and the counts that keep coverage even."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="pool")
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, related_name="entries")
    kind = models.CharField(max_length=10, choices=Stimulus.Kind)  # Here too, for the index.
    language = models.CharField(max_length=12, blank=True)  # Of its words. Empty for any.
    digest = models.CharField(max_length=64, blank=True)  # Of its content, in whichever pool.
    audience = models.ForeignKey(Audience, models.PROTECT, null=True, related_name="entries")
    imported = models.JSONField(default=dict)  # The groups that each source gave, by its name.
    audio = models.CharField(max_length=60, blank=True)  # The question aloud, in storage.
    # All the audio that it has had. A phone may hold an old address, and a sheet an old file.
    audio_files = models.JSONField(default=list)
    retired = models.BooleanField(default=False)
    # Retired because its source moved it to another language, and restored if it moves it back.
    dropped = models.BooleanField(default=False, db_default=False)
    was_retired = models.BooleanField(default=False, db_default=False)  # When it was dropped.
    replaced_by = models.ForeignKey("self", models.CASCADE, null=True, related_name="replaced")
    offered = models.PositiveIntegerField(default=0)
    lot = models.FloatField(default=draw_place)  # Orders those that were offered equally often.
    skipped = models.PositiveIntegerField(default=0)
    reported = models.PositiveIntegerField(default=0)
    recorded = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "stimulus"], name="once_in_a_pool")
        ]
        indexes = [
            models.Index(
                fields=["campaign", "kind", "offered", "lot", "retired", "language", "audience"],
                name="next_offers",
            ),
            models.Index(fields=["campaign", "digest"], name="same_content"),
        ]

    @property
    def audio_url(self) -> str | None:
        return f"/{self.audio}" if self.audio else None


class PoolImport(models.Model):
    """Stimuli that a coordinator uploaded, on their way into the pool."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=255)
    source = models.CharField(max_length=100)  # These two name files in storage.
    captions = models.CharField(max_length=100, blank=True)
    sample = models.PositiveIntegerField(null=True)
    options = models.JSONField(default=dict)  # The kind, language and limits for blank cells.
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    outcome = models.TextField(blank=True)  # Empty until it has ended.
    problems = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)


class RuleChange(models.Model):
    """New thresholds, and what they would do or did to the recordings."""

    class State(models.TextChoices):
        PREVIEWING = "previewing"
        PREVIEWED = "previewed"
        APPLYING = "applying"
        APPLIED = "applied"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="rule_changes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    before = models.JSONField()
    changes = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEWING)
    effect = models.JSONField(null=True)
