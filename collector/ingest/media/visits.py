"""Visits one address. A list adds its members; a video gives its captions, then its audio."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import av
from yt_dlp.utils import unsmuggle_url

from collector.core.storage import files
from collector.ingest.items import Item
from collector.ingest.media import sheet, sources, tracks, wanted_list
from collector.ingest.media.downloader import MAX_LISTED, Downloader
from collector.ingest.media.models import Wanted
from collector.ingest.media.outcomes import Failed, Listed, Skipped
from collector.ingest.media.sources import Video
from collector.ingest.media.tracks import Info
from qc.audio.decode import OPTIONS
from qc.captions import formats

PACKET, SYNC = 188, b"G"  # An MPEG transport stream's packet size, and each packet's first byte.

MAX_DEPTH = 3  # A channel, its page of playlists, a playlist, a video.


def visit(wanted: Wanted, folder: Path, heartbeat: Callable[[], None]) -> str:
    """Add the list or the video at an item's address, and return the item's new state."""
    with Downloader(heartbeat, wanted.run.pause_s) as downloader:
        found = downloader.look_up(wanted.address)
        if wanted.part:
            found = _find_member(found, wanted.part)
        if _is_list(found):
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
    video = _identify(found, wanted.address)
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
    media = _unwrap_transport_stream(media, downloader.heartbeat)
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


def _is_list(found: Info) -> bool:
    return "entries" in found


def _list_members(found: Info, address: str) -> Iterator[tuple[str, str]]:
    """Yield each member's address and, for a video with no address of its own, its id there."""
    for entry in _flatten(found):
        if entry.get("_type", "video") == "video":
            yield address, str(entry["id"])[:200]
            continue
        bare, extra = unsmuggle_url(entry["url"], {})
        # A feed renames its items, and they would not match the same video found elsewhere.
        link = bare if "force_videoid" in extra else entry["url"]
        if not sheet.address_fault(link):
            yield link, ""


def _find_member(found: Info, part: str) -> Info:
    for entry in _flatten(found):
        if str(entry.get("id"))[:200] == part:
            return entry
    raise Failed("it is no longer on its page")


def _flatten(found: Info) -> Iterator[Info]:
    """Yield the entries that are not lists themselves, at any depth."""
    if not _is_list(found):
        yield found
    for entry in filter(None, found.get("entries") or ()):
        yield from _flatten(entry)  # A channel is a list of its tabs.


def _identify(found: Info, address: str) -> Video:
    """Build a Video from what yt-dlp found, with an id that is unique on its site."""
    site, media_id = found["extractor_key"].lower(), str(found["id"])
    page = unsmuggle_url(found.get("webpage_url") or address)[0]
    page = address if sheet.address_fault(page) else page
    if found["extractor"].startswith(("generic", "html5")):
        # Here an id is only the end of the address, and many pages end in "index".
        site, mark = "web", sheet.digest(page.partition("#")[0], media_id)[:10]
        media_id = f"{media_id[:40]}-{mark}"
    channel = found.get("channel") or found.get("uploader") or sheet.site_of(page)
    plain_id = re.sub(r"[^\w.:@-]", "_", media_id)[:120]
    return Video(site, plain_id, found.get("title") or plain_id, page, channel)


def _unwrap_transport_stream(path: Path, heartbeat: Callable[[], None]) -> Path:
    """Copy a transport stream's AAC or MP3 frames to a file of their own, and return its path.

    HLS leaves such a stream, which the decoder for uploads does not open. Any other file is left
    alone, and its own path is returned.
    """
    with path.open("rb") as file:
        if file.read(3 * PACKET)[::PACKET] != 3 * SYNC:
            return path
        file.seek(0)
        options = OPTIONS | {"format_whitelist": "mpegts"}
        sound = path.with_suffix(".sound")
        try:
            with (
                av.open(file, "r", "mpegts", container_options=options) as stream,
                sound.open("wb") as out,
            ):
                if not stream.streams.audio:
                    raise Failed("it has no sound track")
                for packet in stream.demux(stream.streams.audio[0]):
                    out.write(bytes(packet))
                    heartbeat()
        except av.FFmpegError as error:
            raise Failed("its stream is damaged") from error
    return sound
