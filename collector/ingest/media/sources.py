"""Gives each video one source, and passes it to the intake that all imports share."""

from pathlib import Path
from typing import Any

from django.db import transaction

from collector.ingest import intake
from collector.ingest.items import Item
from collector.ingest.media.models import Wanted
from collector.ingest.media.outcomes import Duplicate, Failed, Removed
from collector.ingest.media.tracks import Video
from collector.recordings.models import Source
from qc.audio.decode import Refused, open_audio
from qc.captions.formats import MAX_BYTES, Unreadable, read_words

COVER_ART = 0x400  # FFmpeg's "attached picture" disposition.


def claim(wanted: Wanted, video: Video) -> None:
    """Record which video an item is, and raise if that is already here or was removed.

    This comes before any download, so that a video with two addresses is fetched once.
    """
    wanted.media_id = video.media_id
    Wanted.objects.filter(pk=wanted.pk).update(media_id=video.media_id)
    _refuse_repeat(wanted, video)


def queue_video(wanted: Wanted, video: Video, item: Item) -> None:
    """Create the video's source, store its audio and queue its check."""
    run = wanted.run
    about = {
        "name": printable(video.title, 200),
        "licence": run.licence,
        "legal_basis": run.legal_basis,
        "is_owned": run.is_owned,
        "media_id": video.media_id,
        "address": video.address,
        "channel": printable(video.channel, 200),
    }
    with transaction.atomic():
        wanted.campaign.lock()
        _refuse_repeat(wanted, video)
        source, _ = wanted.campaign.sources.get_or_create(key=video.key, defaults=about)
        Wanted.objects.filter(pk=wanted.pk).update(source=source)
    intake.queue_item(source, item)


def read_caption_words(path: Path, name: str) -> list[list[Any]]:
    """Return the timed words of a caption file, or raise Failed."""
    try:
        with path.open("rb") as file:
            return read_words(file.read(MAX_BYTES + 1), name)
    except Unreadable as error:
        raise Failed(str(error)) from error


def has_pictures(path: Path) -> bool:
    """Return whether the file has moving pictures, not only cover art.

    Raise Failed if it is no audio at all, such as an error page sent in its place.
    """
    try:
        with path.open("rb") as file, open_audio(file, None) as container:
            return any(not it.disposition & COVER_ART for it in container.streams.video)
    except Refused as refusal:
        raise Failed(str(refusal)) from refusal


def printable(text: str, length: int) -> str:
    """Return the text as one printable line of at most `length` characters. Joiners stay."""
    spaced = " ".join(text.split())
    return "".join(c for c in spaced if c.isprintable() or c in "\u200c\u200d")[:length]


def _refuse_repeat(wanted: Wanted, video: Video) -> None:
    same = Source.objects.filter(campaign=wanted.campaign_id, media_id=video.media_id)
    if same.exclude(removed_at=None).exists():
        raise Removed("it was removed, and is never taken in again")
    others = Wanted.objects.filter(campaign=wanted.campaign_id, media_id=video.media_id)
    holders = others.filter(source__key=video.key).exclude(state=Wanted.State.FAILED)
    if holders.exclude(pk=wanted.pk).exists():
        raise Duplicate(f"{video.media_id} is already here")
