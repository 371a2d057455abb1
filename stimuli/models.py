"""Defines what speakers talk about or read: pictures, questions and sentences, in pools."""

from django.db import models

from stimuli.translations import starter_questions, translated


class Pool(models.Model):
    name = models.CharField(max_length=200, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Stimulus(models.Model):
    class Kind(models.TextChoices):
        PICTURE = "picture"
        QUESTION = "question"
        SENTENCE = "sentence"  # To read aloud.

    pool = models.ForeignKey(Pool, on_delete=models.CASCADE, related_name="stimuli")
    kind = models.CharField(max_length=10, choices=Kind.choices)
    name = models.CharField(max_length=255, help_text="A picture's file name.")
    text = models.TextField(blank=True, help_text="Its words; empty for a picture.")
    language = models.CharField(max_length=12, blank=True, help_text="Its code; empty for any.")
    sentence_key = models.CharField(
        max_length=32, blank=True, help_text="Shared by a sentence's spellings and corrections."
    )
    category = models.CharField(max_length=100, blank=True)
    captions = models.JSONField(default=list, blank=True, help_text="Never shown to a speaker.")
    digest = models.CharField(
        max_length=64, blank=True, help_text="SHA-256 of the imported file or question."
    )
    rendition = models.CharField(max_length=100, blank=True, help_text="Its name in storage.")
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "stimuli"
        constraints = [
            models.UniqueConstraint(fields=["pool", "name"], name="one_name_in_a_pool"),
            models.UniqueConstraint(
                fields=["pool", "digest"], condition=~models.Q(digest=""), name="one_copy_in_a_pool"
            ),
        ]

    def __str__(self) -> str:
        return self.text or self.name

    @property
    def is_sentence(self) -> bool:
        return self.kind == self.Kind.SENTENCE

    @property
    def is_translated(self) -> bool:
        return self.text in starter_questions()

    @property
    def shown_text(self) -> str:
        """The question as a speaker reads it. Staff and releases use `text`."""
        return translated(self.text)

    @property
    def url(self) -> str | None:
        """The picture's address, named by a hash of its content so that it gives nothing away."""
        return f"/{self.rendition}" if self.rendition else None
