"""Provides the audio that is kept as an item's original: its file, or its own part of one.

A span or a channel is kept as a 16-bit WAV at the file's rate. So it holds nobody else's part, and
erasing a speaker leaves nothing of them in another's recording.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self, cast
from uuid import UUID

from django.core.files import File

from collector.core.storage import files
from collector.ingest.items import Item
from collector.recordings.models import Recording
from qc.audio.decode import Refused, decode, form_of
from qc.audio.samples import RATE, Samples
from qc.audio.spool import WavFile
from qc.rules import Rules

NO_LIMITS = Rules().unlimited()


@dataclass(frozen=True)
class Audio:
    """Decoded samples, and their rate."""

    samples: Samples
    rate: int

    @classmethod
    def of(cls, item: Item, rate: int | None = None) -> Self:
        """Decode all of the item's channel. By default, a part keeps its file's rate."""
        with item.open() as file:
            rate = rate or (RATE if is_whole(item) else form_of(file).rate)
            return cls(decode(file, NO_LIMITS, rate=rate, channel=item.channel), rate)

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate

    def cut(self, item: Item) -> "Audio":
        """Return the item's span. Raise Refused if that is empty."""
        start_s, end_s = item.span or (0, None)
        length_s = self.duration_s
        start, end = (
            round(min(max(s, 0), length_s) * self.rate)
            for s in (start_s, length_s if end_s is None else end_s)
        )
        if start >= end:
            cause = f"Its span, from {start_s:g} s, holds none of the file's {length_s:g} s."
            raise Refused("unreadable", cause)
        return Audio(self.samples[start:end], self.rate)

    def wav(self) -> File:
        return File(cast(BinaryIO, WavFile(self.samples, self.rate)))

    def working(self) -> Samples:
        """Return the working audio, just as it would be made again from the stored original."""
        if self.rate == RATE:
            return self.samples
        return decode(cast(BinaryIO, self.wav()), NO_LIMITS)


def is_whole(item: Item) -> bool:
    """Return whether the item is its whole file, and not a span or a channel of it."""
    return item.span in (None, (0, None)) and item.channel is None


@contextmanager
def open_original(item: Item, part: Audio | None = None) -> Iterator[File]:
    """Open the item's file, or a WAV of its part, which is decoded unless it is given."""
    if is_whole(item):
        with item.open() as file:
            yield File(file)
    else:
        yield (part or Audio.of(item).cut(item)).wav()


def new_recording(uuid: UUID, original: File) -> Recording:
    """Return an unsaved recording with the original's hash and size."""
    return Recording(uuid=uuid, sha256=files.sha256(original), size=original.size)


def file_digest(path: Path) -> str:
    """Return what stands for a file within its source, even once the folder has moved."""
    return hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]
