"""Visits one address. A list adds its members; a video gives its captions, then its audio."""

from collections.abc import Callable, Iterator
from pathlib import Path

from yt_dlp.utils import unsmuggle_url

from collector.core.storage import files
from collector.ingest.items import Item
from collector.ingest.media import sheet, sources, tracks, wanted_list
from collector.ingest.media.downloader import MAX_LISTED, Downloader
from collector.ingest.media.models import Wanted
from collector.ingest.media.outcomes import Failed, Listed, Skipped
from collector.ingest.media.tracks import Info
from collector.ingest.media.videos import flatten, identify, is_list, unwrap_transport_stream
from qc.captions import formats

MAX_DEPTH = 3  # A channel, its page of playlists, a playlist, a video.


def visit(wanted: Wanted, folder: Path, heartbeat: Callable[[], None]) -> str:
    """Add the list or the video at an item's address, and return the item's new state."""
    with Downloader(heartbeat, wanted.run.pause_s) as downloader:
        found = downloader.look_up(wanted.address)
        if wanted.part:
            found = _find_member(found, wanted.part)
        if is_list(found):
            _add_members(wanted, found)
            return Wanted.State.LISTED
        _add_video(wanted, found, downloader, folder)
    return Wanted.State.ADDED


def _add_members(wanted: Wanted, found: Info) -> None:
    if wanted.depth >= MAX_DEPTH:
        raise Skipped(f"it is a list within {MAX_DEPTH} other lists")
    members = list(_list_members(found, wanted.address))
    if not members:
        raise Listed("it lists no videos")
    wanted.refresh_from_db(fields=["run"])
    wanted_list.add_addresses(wanted.run, members, wanted.domain, wanted.depth + 1)
    if len(members) >= MAX_LISTED:
        raise Listed(f"only its first {MAX_LISTED:,} videos were taken")


def _add_video(wanted: Wanted, found: Info, downloader: Downloader, folder: Path) -> None:
    """Download a video's captions and only then its audio, and take it in."""
    run, language = wanted.run, wanted.run.language
    video = identify(found, wanted.address)
    sources.claim(wanted, video)
    tracks.refuse_live(found)
    try:
        track = tracks.caption_track(found, language)
    except Skipped:
        downloader.raise_temporary_error()
        raise
    chosen = tracks.media_format(found, language, run.keeps_video)

    files.require_free_space()
    folder.mkdir(parents=True, exist_ok=True)
    captions = folder / f"captions.{track.info['ext']}"
    for stale in folder.glob("captions.*"):
        stale.unlink()
    downloader.fetch(found, track.info, captions, formats.MAX_BYTES)
    words = sources.read_caption_words(captions, captions.name)
    # Named for its format, so that a download never goes on from the start of another.
    media = folder / sheet.digest(video.key, str(chosen.get("format_id")))[:16]
    downloader.fetch(found, chosen, media, run.max_bytes)
    media = unwrap_transport_stream(media, downloader.heartbeat)
    item = Item(
        "media",
        media,
        language=language,
        words=words,
        domain=wanted.domain,
        captions=track.kind,
        has_video=sources.has_pictures(media) and run.keeps_video,
    )
    sources.queue_video(wanted, video, item)


def _list_members(found: Info, address: str) -> Iterator[tuple[str, str]]:
    """Yield each member's address and, for a video with no address of its own, its id there."""
    for entry in flatten(found):
        if entry.get("_type", "video") == "video":
            yield address, str(entry["id"])[:200]
            continue
        bare, extra = unsmuggle_url(entry["url"], {})
        # A feed renames its items, and they would not match the same video found elsewhere.
        link = bare if "force_videoid" in extra else entry["url"]
        if not sheet.address_fault(link):
            yield link, ""


def _find_member(found: Info, part: str) -> Info:
    for entry in flatten(found):
        if str(entry.get("id"))[:200] == part:
            return entry
    raise Failed("it is no longer on its page")
