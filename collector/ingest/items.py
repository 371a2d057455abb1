"""Defines what every reader of a collection yields, whatever the layout. Uses no database."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO


@dataclass(frozen=True)
class Person:
    """A speaker as the collection describes them."""

    key: str  # Their id in the collection.
    gender: str = "undisclosed"  # One of Speaker.Gender's values.
    age_band: str = ""  # As given: "18-30", "60+", or an exact age.
    answers: dict[str, str] = field(default_factory=dict)  # Other profile columns, as written.


@dataclass(frozen=True)
class Embedded:
    """Where in a Parquet file an audio file lies. `data` is read only when it is needed."""

    column: str
    row: int
    size: int
    data: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Item:
    """One recording to import: a file, or a span or a channel of one, and what is known of it."""

    key: str  # Unique in its source, and the same on every run.
    path: Path  # Already known to be inside the collection.
    span: tuple[float, float | None] | None = None  # Seconds of the file; None is its end.
    channel: int | None = None  # The one channel of the file to take, from 0; None mixes them all.
    speaker: Person | None = None
    text: str | None = None
    # The same words in standard spelling. With `pieces`, it may have one line for each.
    standard_text: str | None = None
    text_state: str = "imported"  # Or "machine draft" or "captions", where the collection says so.
    pieces: list[list[Any]] = field(default_factory=list)  # [start_s, end_s, text, label?]
    words: list[list[Any]] = field(default_factory=list)  # Captions' [start_s, end_s, word]
    turns: list[list[Any]] = field(default_factory=list)  # [start_s, end_s, label]
    language: str = ""  # As the collection writes it, until `plan.gather` makes it a code.
    split: str = ""
    domain: str = ""
    captions: str = ""  # "manual" or "automatic".
    video_channel: str = ""
    has_video: bool = False
    is_owned: bool = True  # False where the collection itself says that it is not.
    embedded: Embedded | None = None  # If `path` is a table that holds the audio.

    def open(self) -> BinaryIO:
        """Open the audio file, which need not be the one at `path`."""
        return io.BytesIO(self.embedded.data) if self.embedded else self.path.open("rb")


@dataclass(frozen=True)
class Problem:
    """A row or file that is left out, and why. It stops nothing else."""

    where: str
    cause: str


@dataclass(frozen=True)
class NotRead(Problem):
    """A file, column or tier that is passed over, although no recording is lost with it."""
