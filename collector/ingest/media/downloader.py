"""Runs yt-dlp as a library that reads no configuration, loads no plugin and names no file."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yt_dlp
from yt_dlp.globals import plugin_dirs
from yt_dlp.networking.exceptions import HTTPError, TransportError
from yt_dlp.utils import MEDIA_EXTENSIONS, YoutubeDLError, determine_ext

from collector.ingest.media.outcomes import Failed, Skipped, SlowDown, TemporaryFailure
from collector.ingest.media.tracks import Info

MAX_LISTED = 20_000
THROTTLED = re.compile(r"rate-limited|not a bot")  # YouTube says so with status 200.
OPTIONS = {
    "extract_flat": "in_playlist",
    "playlistend": MAX_LISTED,
    "noplaylist": True,  # A video's address means that video, even if it names a playlist too.
    # Many sites are asked for captions only with these. A look-up still writes nothing.
    "writesubtitles": True,
    "writeautomaticsub": True,
    "extractor_args": {"youtube": {"skip": ["translated_subs"]}},  # Slow to list, and never used.
    "default_search": "error",
    "format": "ba*/b*",
    "check_formats": False,  # That would fetch audio.
    "skip_unavailable_fragments": False,  # A hole would shift every caption after it.
    "ffmpeg_location": "/nonexistent",  # What a site sends never reaches another program.
    "retries": 0,  # The job does that, at the site's pace.
    "fragment_retries": 2,
    "extractor_retries": 1,
    "socket_timeout": 30,
    "cachedir": False,
    "noprogress": True,
    "color": "no_color",
}

log = logging.getLogger(__name__)


class Downloader(yt_dlp.YoutubeDL):
    """yt-dlp with limits on size, a heartbeat for the job's lease, and Batao's exceptions."""

    def __init__(self, heartbeat: Callable[[], None], pause_s: float) -> None:
        plugin_dirs.value = []
        own = {"logger": _Logger, "sleep_interval_requests": min(pause_s / 10, 1)}
        super().__init__(OPTIONS | own)
        self.add_progress_hook(self._on_progress)
        self.heartbeat, self._max_bytes = heartbeat, 0
        self.request_errors: list[HTTPError | TransportError] = []

    def urlopen(self, request: Any) -> Any:
        """Make a request, and keep its error if it fails.

        Extractors pass over some failed requests, and a video then seems to lack captions.
        """
        self.heartbeat()
        try:
            return super().urlopen(request)
        except (HTTPError, TransportError) as error:
            self.request_errors.append(error)
            raise

    def look_up(self, address: str) -> Info:
        """Return what yt-dlp knows of the video or list at an address. Request no audio."""
        is_file = determine_ext(address) in (*MEDIA_EXTENSIONS.audio, *MEDIA_EXTENSIONS.video)
        if is_file and not any(it.suitable(address) for it in self._site_extractors()):
            raise Skipped("it is a bare media file, with no captions")
        with self._translate_errors(Failed):
            found = self.extract_info(address, download=False)
        self.raise_temporary_error(only_rate_limits=bool(found))
        if not found:
            raise Failed("it holds no video")
        return found

    def fetch(self, video: Info, part: Info, path: Path, max_bytes: int) -> None:
        """Download a caption track or a format to `path`, resuming any earlier try."""
        if "data" in part:
            path.write_text(part["data"], encoding="utf-8")
            return
        self._max_bytes = max_bytes
        self._refuse_size(part.get("filesize"))
        self.request_errors.clear()
        about = {key: video.get(key) for key in ("id", "extractor_key", "http_headers")}
        with self._translate_errors(TemporaryFailure):
            self.dl(str(path), about | part)
            if not path.exists():  # For HLS captions, the result is None even on success.
                raise TemporaryFailure("the download did not finish")

    def raise_temporary_error(self, only_rate_limits: bool = False) -> None:
        """Raise if a request was rate-limited, or failed in a way that may pass."""
        for error in self.request_errors:
            if isinstance(error, HTTPError) and error.status == 429:
                wait = error.response.headers.get("Retry-After", "")
                raise SlowDown(int(wait[:9]) if wait.isdecimal() else None)
        for error in () if only_rate_limits else self.request_errors:
            if not isinstance(error, HTTPError) or error.status >= 500 or error.status == 408:
                raise TemporaryFailure(str(error))

    @contextmanager
    def _translate_errors(self, otherwise: type[Exception]) -> Iterator[None]:
        """Turn yt-dlp's errors into outcomes, with `otherwise` for those of no known cause."""
        try:
            yield
        except YoutubeDLError as error:
            if THROTTLED.search(str(error)):
                raise SlowDown from error
            self.raise_temporary_error()
            cause = re.sub(r"^(ERROR:\s*|\[\S+\]\s*)+| \(caused by .*", "", str(error))
            is_gone = any(getattr(it, "status", 0) in (404, 410) for it in self.request_errors[-1:])
            raise (Failed if is_gone else otherwise)(cause) from error

    def _site_extractors(self) -> list[Any]:
        return [extractor for key, extractor in self._ies.items() if key != "Generic"]

    def _on_progress(self, progress: Info) -> None:
        self.heartbeat()
        self._refuse_size(progress.get("total_bytes") or progress.get("downloaded_bytes"))

    def _refuse_size(self, size: int | None) -> None:
        if size and size > self._max_bytes:
            raise Failed(f"a file is larger than the limit of {self._max_bytes / 10**6:g} MB")


class _Logger:
    debug = error = staticmethod(log.debug)  # Errors are raised too, and kept with their item.
    warning = staticmethod(log.info)
