"""Lists which rows own which stored files, beside what the storage really holds.

The audit and backups know of no file except through this. Both lists go in a scratch database on
disk.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.db.models import QuerySet

from collector.campaigns.models import (
    Campaign,
    ConsentText,
    ConsentVersion,
    Language,
    PoolEntry,
    PoolImport,
)
from collector.checks import working_copies
from collector.checks.jobs import FAST_CHECK, REMAKE_WORKING_COPY
from collector.core.storage.base import Stored
from collector.jobs import queue
from collector.jobs.models import Job
from collector.recognisers.models import Example, TrainedModel
from collector.recordings.models import Recording, Tombstone
from collector.releases.jobs import ERASE_ARCHIVE
from collector.releases.models import Archive
from stimuli.models import Stimulus


class Owned(NamedTuple):
    """What a row knows of one of its files."""

    name: str
    sha256: str = ""  # Or as much of its start as the row knows.
    size: int | None = None
    slack: int = 0  # How far the size may be out.
    needed: bool = True  # If not, a job is about to write or erase it: it may be there or not.

    def matches(self, size: int, sha256: str | None = None) -> bool:
        """Tell whether a stored file's size, and its hash if given, are what the row expects."""
        right_size = self.size is None or abs(size - self.size) <= self.slack
        return right_size and (sha256 is None or sha256.startswith(self.sha256))


@dataclass(frozen=True)
class Owner:
    """A kind of row that owns files in one folder."""

    folder: str
    rows: QuerySet[Any]
    files: Callable[[Any], Iterable[Owned]]
    repair: Callable[[int], None] | None = None  # Called with a row whose file is lost.
    # Called with a row whose file was brought back, and whether a changed one had been there.
    restored: Callable[[int, bool], None] | None = None

    def owned(self, **only: object) -> Iterator[tuple[int, Owned]]:
        """Yield each file with its row's key. Keyword arguments filter the rows."""
        for row in self.rows.filter(**only).iterator():
            for file in self.files(row):
                yield row.pk, file


def _named_by_digest(name: str) -> list[Owned]:
    """Return the file, if there is one, whose name is its SHA-256 or the start of it."""
    return [Owned(name, PurePosixPath(name).stem)] if name else []


def _working_copy(take: Recording) -> list[Owned]:
    if take.duration_ms is None:
        return [Owned(take.working_name, needed=False)]
    size = working_copies.expected_size(take.duration_ms)
    return [Owned(take.working_name, size=size, slack=working_copies.BYTES_A_MS)]


def _original_restored(recording: int, was_changed: bool) -> None:
    """Start the jobs that waited for an original, and see whether it was measured while damaged."""
    kinds = [FAST_CHECK, REMAKE_WORKING_COPY]
    queue.retry(Job.objects.filter(kind__in=kinds, subject=recording))
    if was_changed and Recording.objects.filter(pk=recording, duration_ms__isnull=False).exists():
        working_copies.request_remake(recording)


def _import_files(job: PoolImport) -> list[Owned]:
    return [Owned(name, needed=not job.outcome) for name in (job.source, job.captions) if name]


def _fail_import(job: int) -> None:
    PoolImport.objects.filter(pk=job, outcome="").update(
        outcome="The file was lost. Upload it again."
    )


_takes = Recording.objects.only("uuid", "sha256", "size", "duration_ms")
_archives = Archive.objects.filter(is_stored=True).only("size")
_erasing = Job.objects.filter(kind=ERASE_ARCHIVE).exclude(state=Job.State.DONE).values("subject")

OWNERS = [
    Owner(
        "originals",
        _takes,
        lambda it: [Owned(it.original_name, it.sha256, it.size)],
        restored=_original_restored,
    ),
    Owner("working", _takes, _working_copy, repair=working_copies.request_remake),
    Owner(
        "originals",
        Tombstone.objects.exclude(files=[]),
        lambda it: [Owned(name, needed=False) for name in it.files],
    ),
    Owner(
        "pictures", Stimulus.objects.only("rendition"), lambda it: _named_by_digest(it.rendition)
    ),
    Owner("spoken", Campaign.objects.all(), lambda it: _named_by_digest(it.spoken)),
    Owner("spoken", ConsentVersion.objects.all(), lambda it: _named_by_digest(it.spoken)),
    Owner("spoken", Language.objects.all(), lambda it: _named_by_digest(it.spoken)),
    Owner("spoken", ConsentText.objects.all(), lambda it: _named_by_digest(it.spoken)),
    Owner(
        "spoken",
        PoolEntry.objects.filter(kind=Stimulus.Kind.QUESTION).only("audio_files"),
        lambda it: [file for name in it.audio_files for file in _named_by_digest(name)],
    ),
    Owner("imports", PoolImport.objects.all(), _import_files, repair=_fail_import),
    Owner(
        "releases",
        _archives.filter(state=Archive.State.READY),
        lambda it: [Owned(it.stored_name, size=it.size)],
    ),
    Owner(
        "releases",
        _archives.filter(state=Archive.State.BUILDING) | _archives.filter(pk__in=_erasing),
        lambda it: [Owned(it.stored_name, needed=False)],
    ),
    Owner(
        "recognisers",
        TrainedModel.objects.filter(state=TrainedModel.State.READY),
        lambda it: [Owned(it.stored_name, it.sha256, it.size)],
    ),
    Owner(
        "recognisers",
        TrainedModel.objects.filter(state=TrainedModel.State.TRAINING),
        lambda it: [Owned(name, needed=False) for name in (it.stored_name, it.checkpoint_name)],
    ),
    Owner(
        "recognisers",
        Example.objects.filter(model__state=TrainedModel.State.TRAINING).only("model", "recording"),
        lambda it: [Owned(it.features_name, needed=False)],
    ),
]


class Claim(NamedTuple):
    """A file that a row needs, with its size and time in storage if it is there."""

    owner: Owner
    row: int
    file: Owned
    stored_size: int | None
    stored_at: float | None

    def is_current(self) -> bool:
        """Tell whether the row still owns this file."""
        return any(file == self.file for _row, file in self.owner.owned(pk=self.row))


class Inventory:
    """The owned files and the stored files, side by side."""

    def __init__(self) -> None:
        self.scratch = sqlite3.connect("")  # A nameless file, gone when it is closed.
        self.scratch.executescript("""
            CREATE TABLE owned (owner, row, name PRIMARY KEY, sha256, size, slack, needed);
            CREATE TABLE stored (name PRIMARY KEY, size, changed_at);
        """)

    def close(self) -> None:
        self.scratch.close()

    def add_owned(self) -> None:
        for number, owner in enumerate(OWNERS):
            self.scratch.executemany(
                "INSERT OR IGNORE INTO owned VALUES (?, ?, ?, ?, ?, ?, ?)",
                ((number, row, *file) for row, file in owner.owned()),
            )

    def add_stored(self, files: Iterable[Stored]) -> None:
        self.scratch.executemany(
            "INSERT OR REPLACE INTO stored VALUES (?, ?, ?)",
            ((_printable(it.name), it.size, it.changed_at.timestamp()) for it in files),
        )

    def needed(self) -> Iterator[Claim]:
        """Yield a claim for each file that must be in storage."""
        rows = self.scratch.execute(
            "SELECT owner, row, stored.size, changed_at, name, sha256, owned.size, slack "
            "FROM owned LEFT JOIN stored USING (name) WHERE needed"
        )
        for owner, row, stored_size, stored_at, *file in rows:
            yield Claim(OWNERS[owner], row, Owned(*file), stored_size, stored_at)

    def is_owned(self, name: str) -> bool:
        return bool(self.scratch.execute("SELECT 1 FROM owned WHERE name = ?", [name]).fetchone())

    def unowned(self) -> Iterator[Stored]:
        """Yield each stored file that no row owns."""
        rows = self.scratch.execute(
            "SELECT * FROM stored WHERE name NOT IN (SELECT name FROM owned)"
        )
        for name, size, changed_at in rows:
            yield Stored(name, size, datetime.fromtimestamp(changed_at, UTC))


def _printable(name: str) -> str:
    """Escape the bytes of a stray file's name that are not UTF-8."""
    return name.encode(errors="backslashreplace").decode()
