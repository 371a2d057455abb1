"""One address. A list adds its members; a video gives its captions and only then its audio."""

from collections.abc import Callable
from pathlib import Path

from collector.recordings import files
from collector.workflows.ingest.items import Item
from collector.workflows.ingest.media import addresses, listings, sources, streams, tracks, wanting
from collector.workflows.ingest.media.downloader import MAX_LISTED, Downloader
from collector.workflows.ingest.media.models import Wanted
from collector.workflows.ingest.media.outcomes import PassedOver, Skipped
from qc.captions import reading

MAX_DEPTH = 3  # A channel, its page of playlists, a playlist, a video.


class Listed(PassedOver):
    state = "listed"


def visit(wanted: Wanted, folder: Path, beat: Callable[[], None]) -> str:
    with Downloader(beat, wanted.run.pause_s) as downloader:
        found = downloader.look_up(wanted.address)
        if wanted.part:
            found = listings.member(found, wanted.part)
        if listings.is_list(found):
            _add_members(wanted, found)
            return Wanted.State.LISTED
        _add_video(wanted, found, downloader, folder)
    return Wanted.State.ADDED


def _add_members(wanted: Wanted, found: tracks.Info) -> None:
    if wanted.depth >= MAX_DEPTH:
        raise Skipped(f"it is a list within {MAX_DEPTH} other lists")
    members = list(listings.members(found, wanted.address))
    if not members:
        raise Listed("it lists no videos")
    wanted.refresh_from_db(fields=["run"])
    wanting.want(wanted.run, members, wanted.domain, wanted.depth + 1)
    if len(members) >= MAX_LISTED:
        raise Listed(f"only its first {MAX_LISTED:,} videos were taken")


def _add_video(wanted: Wanted, found: tracks.Info, downloader: Downloader, folder: Path) -> None:
    run, language = wanted.run, wanted.campaign.language
    video = listings.identify(found, wanted.address)
    sources.claim(wanted, video)
    tracks.refuse_live(found)
    try:
        track = tracks.caption_track(found, language)
    except Skipped:
        downloader.raise_passing_trouble()
        raise
    chosen = tracks.media_format(found, language, run.keeps_video)

    files.require_free_space()
    folder.mkdir(parents=True, exist_ok=True)
    captions = folder / f"captions.{track.info['ext']}"
    for stale in folder.glob("captions.*"):
        stale.unlink()
    downloader.fetch(found, track.info, captions, reading.MAX_BYTES)
    words = sources.words_in(captions, captions.name)
    # Named for its format, so that a download never goes on from the start of another.
    media = folder / addresses.digest(video.key, str(chosen.get("format_id")))[:16]
    downloader.fetch(found, chosen, media, run.max_bytes)
    media = streams.unwrapped(media, downloader.beat)
    item = Item(
        "media",
        media,
        words=words,
        domain=wanted.domain,
        captions=track.kind,
        has_video=sources.has_pictures(media) and run.keeps_video,
    )
    sources.hand_over(wanted, video, item)
