"""What yt-dlp found at an address: which videos a list holds, and what identifies a video."""

import re
from collections.abc import Iterator

from yt_dlp.utils import unsmuggle_url

from collector.workflows.ingest.media import addresses
from collector.workflows.ingest.media.outcomes import Failed
from collector.workflows.ingest.media.sources import Video
from collector.workflows.ingest.media.tracks import Info


def is_list(found: Info) -> bool:
    return "entries" in found


def members(found: Info, address: str) -> Iterator[tuple[str, str]]:
    """An address for each and, for a video that has none of its own, its id on the page."""
    for entry in _entries(found):
        if entry.get("_type", "video") == "video":
            yield address, str(entry["id"])[:200]
            continue
        bare, extra = unsmuggle_url(entry["url"], {})
        # A feed renames its items, and they would not match the same video found elsewhere.
        link = bare if "force_videoid" in extra else entry["url"]
        if not addresses.fault_of(link):
            yield link, ""


def member(found: Info, part: str) -> Info:
    for entry in _entries(found):
        if str(entry.get("id"))[:200] == part:
            return entry
    raise Failed("it is no longer on its page")


def _entries(found: Info) -> Iterator[Info]:
    if not is_list(found):
        yield found
    for entry in filter(None, found.get("entries") or ()):
        yield from _entries(entry)  # A channel is a list of its tabs.


def identify(found: Info, address: str) -> Video:
    site, media_id = found["extractor_key"].lower(), str(found["id"])
    page = unsmuggle_url(found.get("webpage_url") or address)[0]
    page = address if addresses.fault_of(page) else page
    if found["extractor"].startswith(("generic", "html5")):
        # Here an id is only the end of the address, and many pages end in "index".
        site, mark = "web", addresses.digest(page.partition("#")[0], media_id)[:10]
        media_id = f"{media_id[:40]}-{mark}"
    channel = found.get("channel") or found.get("uploader") or addresses.site_of(page)
    plain_id = re.sub(r"[^\w.:@-]", "_", media_id)[:120]
    return Video(site, plain_id, found.get("title") or plain_id, page, channel)
