"""What is kept as an item's original: its file, or its span of the decoded file."""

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
    return item.span in (None, (0, None))


@contextmanager
def opened(item: Item) -> Iterator[File]:
    with item.path.open("rb") as file:
        yield File(file) if is_whole(item) else as_file(cut(decoded(item.path), item))


def decoded(path: Path) -> Samples:
    return decode(path, Rules().unlimited())


def cut(samples: Samples, item: Item) -> Samples:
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


def as_file(samples: Samples) -> File:
    return ContentFile(wav_bytes(samples))


def recording_of(uuid: UUID, original: File) -> Recording:
    return Recording(uuid=uuid, sha256=files.sha256(original), size=original.size)
