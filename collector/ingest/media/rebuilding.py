"""Fetches and cuts the audio that a release lists by address alone. Uses no database.

A release may come from anyone, so its rows are checked before they name a file or an address.
"""

import json
import math
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from collector.ingest.media import sheet, tracks
from collector.ingest.media.outcomes import Failed, NotAdded, SlowDown, TemporaryFailure
from qc.audio.decode import Refused, decode
from qc.audio.samples import RATE, Samples
from qc.audio.spool import WavFile
from qc.audio.wav import HEADER_BYTES, LARGEST_BYTES, SAMPLE_BYTES, wav_header
from qc.files import InputError
from qc.rules import Rules

TABLES = ("without_audio.jsonl", "clips.jsonl")
WITHDRAWN, RECALLS = "withdrawn.txt", "recalls.jsonl"
REBUILT, AUDIO = "rebuilt.jsonl", "audio"
CLIP_ID = re.compile(r"s[0-9a-f]{12}-(r[0-9]{9,18})(-[0-9]{1,12}){1,3}")
SLACK_S = 1.0  # A site's encodings of one video are padded differently.
Spans = list[tuple[float, float]]


@dataclass(frozen=True)
class Clip:
    """A row of a release that names no audio file."""

    row: dict[str, Any]
    recording: str
    source: str
    address: str
    language: str
    first: int
    frames: int
    whole_s: float  # Of its recording, or 0 in an older release.
    silenced: Spans  # In the recording's time.

    @property
    def file(self) -> str:
        """Its name has its start, since another form or revision gives its id to other audio."""
        return f"{AUDIO}/{self.row['id']}_{self.first * 1000 // RATE}.wav"

    def is_in(self, out: Path) -> bool:
        path = out / self.file
        return path.is_file() and path.stat().st_size == HEADER_BYTES + self.frames * SAMPLE_BYTES


class Outcome(NamedTuple):
    """What became of one recording's clips. With a cause, they were not rebuilt."""

    clips: list[Clip]
    cause: str = ""


class Listing:
    """A release's clips that have no audio, without those that it recalls."""

    def __init__(self, folder: Path) -> None:
        if not (folder / WITHDRAWN).is_file():
            advice = f"Unpack the release, and name the folder that holds its {WITHDRAWN}."
            raise InputError(f"{folder} is not a release's folder. {advice}")
        self._table = next((folder / it for it in TABLES if (folder / it).is_file()), None)
        self.deleted, self.marked = _recalls(folder)
        # All are read, so that a bad row stops a rebuild before it starts.
        if not (sum(1 for _clips in self.recordings()) or self.deleted):
            raise InputError("This release lists no clip without audio, so none needs rebuilding.")

    def recordings(self) -> Iterator[list[Clip]]:
        """Yield each recording's clips, which a release lists together."""
        clips = _parsed(self._table, self._clip) if self._table else ()
        kept = (it for it in clips if it and it.recording not in self.deleted)
        return (list(own) for _name, own in groupby(kept, lambda clip: clip.recording))

    def _clip(self, row: dict[str, Any]) -> Clip | None:
        if row.get("file"):
            return None
        if not (named := CLIP_ID.fullmatch(row["id"])):
            raise ValueError
        silenced = _spans(row.get("silenced", []))
        if later := [span for span in self.marked.get(named[1], []) if span not in silenced]:
            # Marked since this copy was made, so its text may hold the words.
            row |= {key: "" for key in ("text", "standard_text") if key in row}
            row["text_state"] = "none"
        return Clip(
            row,
            recording=named[1],
            source=str(row["source"]),
            address=str(row["source_address"]),
            language=str(row.get("language", "")),
            first=round(_seconds(row["recording_start_s"]) * RATE),
            frames=round(_seconds(row["duration_s"]) * RATE),
            whole_s=_seconds(row.get("recording_duration_s", 0)),
            silenced=silenced + later,
        )


def rebuild(listing: Listing, out: Path, pause_s: float, max_bytes: int) -> Iterator[Outcome]:
    """Bring `out` up to date with the listing, a recording at a time, and list its clips there.

    Nothing is fetched twice, and a site that asks for fewer requests gets no more.
    """
    if (out / WITHDRAWN).exists():
        raise InputError(f"{out} holds a release. Name another folder for the audio.")
    (out / AUDIO).mkdir(parents=True, exist_ok=True)
    _delete_recalled(listing, out)
    next_turn: dict[str, float] = {}
    with (unfinished := out / f".{REBUILT}").open("w", encoding="utf-8") as table:
        for clips in listing.recordings():
            cause = ""
            if not all(clip.is_in(out) for clip in clips):
                cause = _visit(clips, out, next_turn, pause_s, max_bytes)
            for clip in filter(lambda clip: clip.is_in(out), clips):
                _silence(out / clip.file, clip)
                table.write(json.dumps(clip.row | {"file": clip.file}) + "\n")
            yield Outcome(clips, cause)
    unfinished.replace(out / REBUILT)


def _delete_recalled(listing: Listing, out: Path) -> None:
    """Delete the clips of recalled recordings, but for those that can be silenced as listed."""
    marked = (
        it for clips in listing.recordings() for it in clips if it.recording in listing.marked
    )
    kept = {out / clip.file for clip in marked if clip.is_in(out)}
    recalled = listing.deleted | listing.marked.keys()
    for path in (out / AUDIO).iterdir():
        if (named := CLIP_ID.match(path.name)) and named[1] in recalled and path not in kept:
            path.unlink()


def _visit(
    clips: list[Clip], out: Path, next_turn: dict[str, float], pause_s: float, max_bytes: int
) -> str:
    """Fetch and cut one recording in its site's turn. Return why that failed, or ""."""
    address = clips[0].address
    if fault := sheet.address_fault(address) if address else "it has no address":
        return fault
    site = sheet.site_of(address)
    if next_turn.get(site) == math.inf:
        return str(SlowDown())
    time.sleep(max(next_turn.get(site, 0) - time.monotonic(), 0))
    next_turn[site] = time.monotonic() + pause_s
    with tempfile.TemporaryDirectory(".unfinished", ".", out) as scratch:
        try:
            samples = decode(
                _fetch(clips[0], Path(scratch), pause_s, max_bytes), Rules().unlimited()
            )
            _check_length(clips, len(samples) / RATE)
        except SlowDown as refusal:
            next_turn[site] = math.inf
            return str(refusal)
        except (NotAdded, TemporaryFailure, Refused) as failure:
            return str(failure)
        for clip in clips:
            _write(part := Path(scratch, "clip"), clip, samples)
            part.replace(out / clip.file)
    return ""


def _fetch(clip: Clip, folder: Path, pause_s: float, max_bytes: int) -> Path:
    """Download the sound that `batao media add` would choose."""
    # Imported here, since yt-dlp is an extra and reading a release does not need it.
    from collector.ingest.media import videos
    from collector.ingest.media.downloader import Downloader

    with Downloader(lambda: None, pause_s) as downloader:
        try:
            found = downloader.look_up(clip.address)
        except (NotAdded, TemporaryFailure):
            raise
        except Exception as error:  # An extractor can raise anything at a page that has changed.
            raise Failed(f"{type(error).__name__}: {error}") from error
        for video in videos.flatten(found):  # A page can hold several.
            if "formats" in video and videos.identify(video, clip.address).media_id == clip.source:
                tracks.refuse_live(video)
                sound = tracks.media_format(video, clip.language, False)
                downloader.fetch(video, sound, folder / "media", max_bytes)
                return videos.unwrap_transport_stream(folder / "media", lambda: None)
    raise Failed("it is no longer on its page")


def _check_length(clips: list[Clip], length_s: float) -> None:
    """Refuse a video that was edited since, as the release's times would not fit it."""
    end_s = max(clip.first + clip.frames for clip in clips) / RATE
    was_s = max(clips[0].whole_s or length_s, end_s)
    if abs(length_s - was_s) > SLACK_S:
        raise Failed(f"it lasts {length_s:.1f} s, not {was_s:.1f} s, so it has been changed")


def _write(path: Path, clip: Clip, samples: Samples) -> None:
    """Write the clip as a silenced WAV of exactly its length."""
    own = WavFile(samples[clip.first : clip.first + clip.frames])
    with path.open("wb") as file:
        file.write(wav_header(clip.frames))
        own.seek(HEADER_BYTES)
        shutil.copyfileobj(own, file)
        file.truncate(HEADER_BYTES + clip.frames * SAMPLE_BYTES)  # Fills it up with silence.
    _silence(path, clip)


def _silence(path: Path, clip: Clip) -> None:
    for span in clip.silenced:
        first, last = (min(max(round(s * RATE) - clip.first, 0), clip.frames) for s in span)
        with path.open("r+b") as file:
            file.seek(HEADER_BYTES + first * SAMPLE_BYTES)
            file.write(bytes(max(last - first, 0) * SAMPLE_BYTES))


def _recalls(folder: Path) -> tuple[set[str], dict[str, Spans]]:
    """Return the recordings to delete, and the spans to silence in others."""
    listed = (folder / WITHDRAWN).read_text("utf-8-sig", "replace").split()
    rows = _parsed(folder / RECALLS, lambda row: (str(row["recording"]), _spans(row["spans"])))
    silenced = (
        {name: spans for name, spans in rows if spans} if (folder / RECALLS).is_file() else {}
    )
    return set(listed) - silenced.keys(), silenced


def _parsed(path: Path, parse: Callable[[dict[str, Any]], Any]) -> Iterator[Any]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield parse(json.loads(line))
            except KeyError as error:
                raise InputError(f"Line {number} of {path.name} has no {error}.") from error
            except (ValueError, TypeError, AttributeError, RecursionError) as error:
                cause = f"Line {number} of {path.name} is not as Batao writes it."
                raise InputError(f"{cause} Copy the release again.") from error


def _spans(given: Any) -> Spans:
    return [(_seconds(start), _seconds(end)) for start, end in given]


def _seconds(value: Any) -> float:
    if not 0 <= value < LARGEST_BYTES / SAMPLE_BYTES / RATE:
        raise ValueError
    return float(value)
