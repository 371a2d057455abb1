"""Tells which videos yt-dlp found, and makes their downloads decodable. Uses no database."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import av
from yt_dlp.utils import unsmuggle_url

from collector.ingest.media import sheet
from collector.ingest.media.outcomes import Failed
from collector.ingest.media.tracks import Info, Video
from qc.audio.decode import OPTIONS

PACKET, SYNC = 188, b"G"  # An MPEG transport stream's packet size, and each packet's first byte.


def is_list(found: Info) -> bool:
    return "entries" in found


def flatten(found: Info) -> Iterator[Info]:
    """Yield the entries that are not lists themselves, at any depth."""
    if not is_list(found):
        yield found
    for entry in filter(None, found.get("entries") or ()):
        yield from flatten(entry)  # A channel is a list of its tabs.


def identify(found: Info, address: str) -> Video:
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


def unwrap_transport_stream(path: Path, heartbeat: Callable[[], None]) -> Path:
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
