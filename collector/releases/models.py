"""Stores releases: what each froze, the archives built from it, and who fetched them."""

import secrets
from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse

from collector.campaigns.models import Campaign, Speaker
from collector.recordings.models import Recording, Source

SPLITS = ("train", "dev", "test")


def new_pseudonym() -> str:
    return f"s{secrets.token_hex(6)}"


class Release(models.Model):
    """A frozen, versioned snapshot of a campaign's corpus.

    A draft is a trial of one. It fixes no split and is numbered apart, and its rows are kept only
    so that recalls reach its copies.
    """

    class State(models.TextChoices):
        FREEZING = "freezing"
        FROZEN = "frozen"
        FINAL = "final"  # An archive of it has been verified.

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField()
    is_draft = models.BooleanField(default=False, db_default=False)
    revision = models.PositiveIntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.FREEZING)
    language = models.CharField(max_length=12, blank=True, db_default="")  # Blank for all.
    choice = models.JSONField(default=dict)
    licence = models.CharField(max_length=100, blank=True)
    left_out = models.JSONField(default=list)  # [[reason, recordings]]
    unheard = models.PositiveIntegerField(default=0)  # Included with no finished deep check.
    recordings = models.PositiveIntegerField(default=0)
    duration_ms = models.PositiveBigIntegerField(default=0)
    statistics = models.TextField(blank=True)
    is_public = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "is_draft", "number"], name="one_release")
        ]

    @property
    def version(self) -> str:
        return f"{self.number}.{self.revision}"

    @property
    def kind(self) -> str:
        return "draft" if self.is_draft else "release"

    @property
    def label(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def url(self) -> str:
        return reverse(
            "release-draft" if self.is_draft else "release", args=[self.campaign.slug, self.number]
        )

    @cached_property
    def language_name(self) -> str:
        return self.language and self.campaign.name_of_language(self.language)

    @property
    def name(self) -> str:
        """The corpus's name: the campaign's, with the language if it is released on its own."""
        return self.campaign.name + (f" ({self.language_name})" if self.language else "")

    @property
    def minutes(self) -> float:
        return self.duration_ms / 60_000

    @property
    def caution(self) -> str:
        """A warning about recordings that had no finished deep check at freezing, or ""."""
        if not self.unheard:
            return ""
        when = "this draft was made" if self.is_draft else "this release was frozen"
        return (
            f"When {when}, the deep checks of {self.unheard:,} of its recordings "
            "had not run or finished. They may hold another language or a second voice."
        )

    @property
    def split_caution(self) -> str:
        """A warning about dev or test having no recordings, or "". A gold set is all test."""
        if self.choice.get("gold") or not self.recordings:
            return ""
        speaking = self.members.filter(
            models.Exists(self.items.filter(voice=models.OuterRef("voice")))
        )
        if not (empty := [it for it in SPLITS[1:] if not speaking.filter(split=it).exists()]):
            return ""
        which = f"{empty[0]} split is" if len(empty) == 1 else "dev and test splits are"
        return (
            f"The {which} empty, so a training recipe that needs all three will fail. Dev and "
            "test each get about one speaker in ten, and nobody leaves train."
        )


class Voice(models.Model):
    """A speaker's pseudonym and split in every release. An import's source stands in for one."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="voices")
    speaker = models.OneToOneField(Speaker, models.PROTECT, null=True, related_name="+")
    source = models.OneToOneField(Source, models.PROTECT, null=True, related_name="+")
    pseudonym = models.CharField(max_length=13, unique=True, default=new_pseudonym)
    split = models.CharField(max_length=5, blank=True)
    moved_from = models.CharField(max_length=5, blank=True)


class SentenceSplit(models.Model):
    """The side that a sentence is on in every release and training: train, or dev and test."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="sentence_splits")
    key = models.CharField(max_length=32)  # Its `Stimulus.sentence_key`.
    is_held_out = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_side")]


class Member(models.Model):
    """A voice as one release froze it."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="members")
    voice = models.ForeignKey(Voice, models.PROTECT, related_name="members")
    person = models.PositiveBigIntegerField()  # Shared by voices that are, or may be, one person.
    split = models.CharField(max_length=5)
    moved_from = models.CharField(max_length=5, blank=True)
    profile = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "voice"], name="member_once")]


class Item(models.Model):
    """A recording as one release froze it."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="items", db_index=False)
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="released")
    voice = models.ForeignKey(Voice, models.PROTECT, related_name="items")
    duration_ms = models.PositiveIntegerField()
    content = models.JSONField()  # See content.Content.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["release", "voice", "recording"], name="item_once")
        ]


class Withdrawn(models.Model):
    """One recall from a release: of a whole recording, or of its personal spans."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="withdrawn")
    public_id = models.CharField(max_length=20)
    media_id = models.CharField(max_length=200, blank=True, db_default="")  # If it was a video.
    # Null once it is erased.
    recording = models.ForeignKey(Recording, models.SET_NULL, null=True, related_name="recalls")
    spans = models.JSONField(default=list)  # [start_s, end_s]. With none, all of it is recalled.
    revision = models.PositiveIntegerField(default=0)  # The first that does without it.
    at = models.DateTimeField(auto_now_add=True)


class Archive(models.Model):
    """One revision of a release in one layout: a tar in storage, or a folder from the command."""

    class State(models.TextChoices):
        WAITING = "waiting"
        BUILDING = "building"
        READY = "ready"
        FAILED = "failed"
        SUPERSEDED = "superseded"

    class Audio(models.TextChoices):
        OWNED = "owned", "Only audio that the lab owns"
        NONE = "none", "No audio: ids and annotations"
        ALL = "all", "All audio: we may share others' media"

    class Rate(models.TextChoices):
        WORKING = "16000", "16 kHz, for recognition"
        ORIGINAL = "original", "As recorded, for speech synthesis"

    release = models.ForeignKey(Release, models.CASCADE, related_name="archives")
    revision = models.PositiveIntegerField()
    layout = models.CharField(max_length=20)
    form = models.CharField(max_length=10)
    audio = models.CharField(max_length=5, choices=Audio, default="owned", db_default="owned")
    rate = models.CharField(max_length=8, choices=Rate, default="16000", db_default="16000")
    is_stored = models.BooleanField(default=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    done = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    size = models.PositiveBigIntegerField(default=0)
    datasheet = models.TextField(blank=True)
    audio_note = models.TextField(blank=True, db_default="")  # Whose audio is in it, and whose not.

    @property
    def version(self) -> str:
        return f"{self.release.number}.{self.revision}"

    @property
    def title(self) -> str:
        release = self.release
        parts = [
            *(release.campaign.slug, release.language, "draft" * release.is_draft, self.version),
            *(self.layout, self.form, {"none": "no-audio", "all": "all-audio"}.get(self.audio)),
            "original-rate" * (self.rate == self.Rate.ORIGINAL),
        ]
        return "-".join(filter(None, parts))

    @property
    def folder(self) -> str:
        return f"releases/{self.pk}"

    @property
    def stored_name(self) -> str:
        return f"{self.folder}/archive.tar"


class AccessRequest(models.Model):
    """An outsider's request to download a release."""

    class State(models.TextChoices):
        OPEN = "open"
        APPROVED = "approved"
        REFUSED = "refused"

    release = models.ForeignKey(Release, models.CASCADE, related_name="requests")
    name = models.CharField(max_length=120)
    email = models.EmailField()
    purpose = models.TextField(max_length=2000)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)


class Download(models.Model):
    """A download by a coordinator, by an approved request or, with neither, by `batao export`."""

    archive = models.ForeignKey(Archive, models.CASCADE, related_name="downloads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    request = models.ForeignKey(AccessRequest, models.PROTECT, null=True, related_name="downloads")
    at = models.DateTimeField(auto_now_add=True)

    @property
    def who(self) -> str:
        if self.request:
            return f"{self.request.name} ({self.request.email})"
        return str(self.user or "batao export, on the server")
