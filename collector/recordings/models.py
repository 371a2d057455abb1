"""Defines recordings, with their sources, measurements, flags, decisions and offers."""

import secrets
import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from collector.campaigns import locks
from collector.campaigns.models import Campaign, ConsentVersion, PoolEntry, Speaker
from qc.rules import Finding
from stimuli.models import Stimulus


def draw_lot() -> int:
    """Draw a number under 100 for sampling: a sample of N percent is the lots under N.

    No client can choose or see one.
    """
    return secrets.randbelow(100)


def public_id(recording_pk: int) -> str:
    """Return the id under which a recording is shown outside Batao.

    It is not the UUID, since a client chooses that and it can hold a phone's address.
    """
    return f"r{recording_pk:09d}"


class Source(models.Model):
    """The collection or video that imported audio came from, and why it may be used."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="sources")
    name = models.CharField(max_length=200)
    licence = models.CharField(max_length=100)
    legal_basis = models.TextField()
    # The same on every run, so that one can resume. A collection is one source, and so is a video.
    key = models.CharField(max_length=200, null=True)
    is_owned = models.BooleanField(default=True)  # If not, releases leave its audio out by default.
    # For a video: what a downloader needs to fetch it.
    media_id = models.CharField(max_length=200, blank=True)
    address = models.URLField(max_length=2000, blank=True)
    channel = models.CharField(max_length=200, blank=True)
    removed_at = models.DateTimeField(null=True)  # From then on, it is never taken in again.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_source")]


class Recording(models.Model):
    """One uploaded take, or one imported file."""

    class Status(models.TextChoices):
        PENDING = "pending"
        ACCEPTED = "accepted"
        HELD = "held"
        REJECTED = "rejected"

    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="recordings")
    speaker = models.ForeignKey(Speaker, models.PROTECT, null=True, related_name="recordings")
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, null=True, related_name="recordings")
    source = models.ForeignKey(Source, models.PROTECT, null=True, related_name="recordings")
    consent = models.ForeignKey(ConsentVersion, models.PROTECT, null=True, related_name="+")
    language = models.CharField(max_length=12)  # The code of one of the campaign's.
    is_read = models.BooleanField(default=False, db_default=False)  # Its stimulus is a sentence.
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()
    device = models.JSONField(default=dict)
    # Whose allowance the working copy is charged to: a keyed hash, dropped after the check.
    sender = models.CharField(max_length=32, blank=True)
    received_at = models.DateTimeField(default=timezone.now)
    lot = models.PositiveSmallIntegerField(default=draw_lot)  # For spot checks.
    heard = models.BooleanField(default=False, db_default=False)  # A reviewer's pass covers it.

    checked_at = models.DateTimeField(null=True)
    duration_ms = models.PositiveIntegerField(null=True)
    voiced_ms = models.PositiveIntegerField(null=True)

    # Only recordings.credit writes these two.
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    credited_ms = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            # With the credit, so that adding up a day's speech reads no row.
            models.Index(fields=["campaign", "status", "received_at", "credited_ms"]),
            models.Index(fields=["campaign", "status", "id"]),
            models.Index(fields=["campaign", "status", "lot"]),
            # Wide, so that adding up each speaker's audio reads no row and sorts nothing. With
            # the campaign first, SQLite would scan it for queries that have a far quicker way.
            models.Index(
                fields=[
                    "is_read",
                    "campaign",
                    "status",
                    "language",
                    "speaker",
                    "source",
                    "duration_ms",
                    "voiced_ms",
                ],
                name="audio_by_speaker",
            ),
        ]

    @property
    def release_id(self) -> str:
        return public_id(self.pk)

    @property
    def arrival(self) -> int:
        """A key that sorts recordings in the order in which they were received.

        It is the database's sequence, since `received_at` goes back when the clock does.
        """
        return self.pk

    @property
    def original_name(self) -> str:
        return f"originals/{self.uuid.hex[:2]}/{self.uuid}-{self.sha256}"

    @property
    def working_name(self) -> str:
        return f"working/{self.uuid.hex[:2]}/{self.uuid}.wav"

    def lock(self) -> None:
        """Share the campaign's lock, and hold the person's. Call it in a transaction."""
        locks.share(self.campaign_id, self.speaker_id)


class Origin(models.Model):
    """The details and captions that came with an imported recording."""

    class Captions(models.TextChoices):
        MANUAL = "manual"
        AUTOMATIC = "automatic"

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    key = models.CharField(max_length=500)  # Its id in the source.
    domain = models.CharField(max_length=100, blank=True)
    # Its video's, if a collection names one. A video that is its own source has it there.
    video_channel = models.CharField(max_length=200, blank=True, db_default="")
    captions = models.CharField(max_length=10, choices=Captions, blank=True)
    words = models.JSONField(default=list)  # The captions: [start_s, end_s, word]
    # What it came with is never made again, or replaced, by a model.
    has_text = models.BooleanField(default=False)
    has_turns = models.BooleanField(default=False)
    # Of a short text, in case the campaign's speakers read the same sentence.
    sentence_key = models.CharField(max_length=32, blank=True, db_default="", db_index=True)
    has_video = models.BooleanField(default=False)  # In the original.
    # For one channel of a file: its number, from 0, and what the file's other channels share.
    channel = models.PositiveSmallIntegerField(null=True)
    file_digest = models.CharField(max_length=16, blank=True, db_default="")


class Measurement(models.Model):
    """The fast lane's figures, kept apart so that the table of recordings stays narrow."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    figures = models.JSONField()


class Segment(models.Model):
    """A machine cut. A recording's segments tile it."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="segments")
    start_s = models.FloatField()
    end_s = models.FloatField()


class Flag(models.Model):
    """A finding about a recording or a speaker. It holds, or only notes."""

    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="flags")
    speaker = models.ForeignKey(Speaker, models.CASCADE, null=True, related_name="flags")
    name = models.CharField(max_length=20)
    holds = models.BooleanField()
    evidence = models.JSONField(default=dict)
    raised_at = models.DateTimeField(default=timezone.now)
    # For a duplicate or a deep finding: the id of the last decision from before it was found,
    # which neither clears nor reviews it.
    after_decision = models.BigIntegerField(default=0, db_default=0)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["name", "recording"])]
        constraints = [
            models.UniqueConstraint(fields=["recording", "name"], name="one_flag_of_a_name")
        ]


class Decision(models.Model):
    """A person's verdict. Append-only: the latest one stands.

    An undo is a row too. It repeats what stood before, with no verdict if nothing did.
    """

    class Verdict(models.TextChoices):
        ACCEPT = "accept"
        REJECT = "reject"

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="decisions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="decisions")
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    reason = models.CharField(max_length=30, blank=True)
    tags = models.JSONField(default=list)
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    lot = models.PositiveSmallIntegerField(default=draw_lot, db_index=True)  # For second opinions.
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]


class Tombstone(models.Model):
    """The marker of a deleted take, which keeps a late retry from bringing it back."""

    uuid = models.UUIDField(unique=True)
    files = models.JSONField(default=list)  # Those still to erase.
    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="+")
    deleted_at = models.DateTimeField(auto_now_add=True)


class ErasedTake(models.Model):
    """One kind of hashes of an erased take that was paid or is claimed. It does not name it."""

    class Kind(models.TextChoices):
        FINGERPRINT = "fingerprint"
        RHYTHM = "rhythm"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="+")
    speaker = models.ForeignKey(Speaker, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=11, choices=Kind, default=Kind.FINGERPRINT)
    # Recordings up to this id came before the take, or were compared with the take itself.
    spares_up_to = models.BigIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["campaign", "kind"])]


class UnhashedRhythm(models.Model):
    """What is needed to hash a take that was erased before its search. It goes with the files."""

    take = models.OneToOneField(ErasedTake, models.CASCADE, primary_key=True)
    uuid = models.UUIDField(unique=True)  # Its tombstone's.
    speech = models.JSONField()  # [start_s, end_s] of each span.


class ErasedHash(models.Model):
    """The keyed hash of one of an erased take's index keys, with no place in the take."""

    pk = models.CompositePrimaryKey("value", "take_id")
    value = models.BigIntegerField()
    take = models.ForeignKey(ErasedTake, models.CASCADE, related_name="hashes")


class KeptCredit(models.Model):
    """A speaker's share of the credit that a qualified person had when they erased takes."""

    speaker = models.ForeignKey(Speaker, models.PROTECT, related_name="+")
    moment = models.UUIDField()  # Shared by the speakers who were one person then.
    takes = models.JSONField()  # Credited ms by id, for those that are still here.
    erased_ms = models.PositiveIntegerField(default=0)
    in_doubt = models.BooleanField(default=False)


class Offer(models.Model):
    """A stimulus that a speaker was given. It stays theirs until they record or skip it."""

    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="offers")
    entry = models.ForeignKey(PoolEntry, models.CASCADE, related_name="offers")
    skipped_at = models.DateTimeField(null=True)
    reported = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["speaker", "entry"], name="offered_once")]


class SpeakerChecks(models.Model):
    """The progress of a speaker's deep checks, stored so that no page has to count their jobs."""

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
        app_label = "checks"  # Backups record the app of each table.
        indexes = [models.Index(fields=["campaign", "stage"])]


def set_flag(recording_id: int, name: str, finding: Finding | None) -> None:
    """Store a deep finding as a flag on a recording, or remove the flag if there is none.

    Such a flag only ever notes, so it changes no status and no credit.
    """
    if finding is None:
        Flag.objects.filter(recording=recording_id, name=name).delete()
    else:
        values = {"holds": False, "evidence": finding.evidence}
        decided = Decision.objects.filter(recording=recording_id)
        order = decided.aggregate(after_decision=models.Max("pk", default=0))
        Flag.objects.update_or_create(
            recording_id=recording_id, name=name, defaults=values, create_defaults=values | order
        )


def to_seconds(ms: int | None) -> float | None:
    return None if ms is None else ms / 1000
