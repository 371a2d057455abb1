"""Provides the audio that is kept as an item's original: its file, or its span as a WAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from django.core.files import File
from django.core.files.base import ContentFile

from collector.core.storage import files
from collector.ingest.items import Item
from collector.recordings.models import Recording
from qc.audio.decode import Refused, decode
from qc.audio.samples import RATE, Samples
from qc.audio.wav import wav_bytes
from qc.rules import Rules


def is_whole(item: Item) -> bool:
    """Return whether the item is its whole file, and not a span of it."""
    return item.span in (None, (0, None))


@contextmanager
def open_original(item: Item) -> Iterator[File]:
    """Open the item's file, or a WAV of its span."""
    with item.open() as file:
        yield File(file) if is_whole(item) else wav_file(cut_span(decode_file(item.path), item))


def decode_file(path: Path) -> Samples:
    """Decode a whole file, with no limit on its size or length."""
    return decode(path, Rules().unlimited())


def cut_span(samples: Samples, item: Item) -> Samples:
    """Return the item's span of its file's samples. Raise Refused if that is empty."""
    start_s, end_s = item.span or (0, None)
    length_s = len(samples) / RATE
    start, end = (
        round(min(max(s, 0), length_s) * RATE)
        for s in (start_s, length_s if end_s is None else end_s)
    )
    if start >= end:
        cause = f"Its span, from {start_s:g} s, holds none of the file's {length_s:g} s."
        raise Refused("unreadable", cause)
    return samples[start:end]


def wav_file(samples: Samples) -> File:
    return ContentFile(wav_bytes(samples))


def new_recording(uuid: UUID, original: File) -> Recording:
    """Return an unsaved recording with the original's hash and size."""
    return Recording(uuid=uuid, sha256=files.sha256(original), size=original.size)
