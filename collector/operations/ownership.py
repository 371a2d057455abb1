"""Which rows own which stored files. The audit and backups know of no file but through this."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.db.models import QuerySet

from collector.campaigns.models import Campaign, ConsentVersion, PoolImport
from collector.corpus.models import Archive
from collector.corpus.withdrawals import ERASE_ARCHIVE
from collector.jobs import queue
from collector.jobs.models import Job
from collector.recordings.models import Recording, Tombstone
from stimuli.models import Stimulus

WAV_HEADER_BYTES, WAV_BYTES_A_MS = 44, 32


class Owned(NamedTuple):
    name: str
    sha256: str = ""  # Or as much of its start as the row knows.
    size: int | None = None
    slack: int = 0  # How far the size may be out.
    needed: bool = True  # If not, a job is about to write or erase it: it may be there or not.

    def fits(self, size: int, sha256: str | None = None) -> bool:
        right_size = self.size is None or abs(size - self.size) <= self.slack
        return right_size and (sha256 is None or sha256.startswith(self.sha256))


@dataclass(frozen=True)
class Owner:
    folder: str
    rows: QuerySet[Any]
    files: Callable[[Any], Iterable[Owned]]
    mend: Callable[[int], None] | None = None  # For a row whose file is lost, as by remaking it.

    def owned(self, **only: object) -> Iterator[tuple[int, Owned]]:
        for row in self.rows.filter(**only).iterator():
            for file in self.files(row):
                yield row.pk, file


def _named_by_digest(name: str) -> list[Owned]:
    return [Owned(name, PurePosixPath(name).stem)] if name else []


def _working_copy(take: Recording) -> list[Owned]:
    if take.duration_ms is None:
        return [Owned(take.working_name, needed=False)]
    size = WAV_HEADER_BYTES + take.duration_ms * WAV_BYTES_A_MS
    return [Owned(take.working_name, size=size, slack=WAV_BYTES_A_MS)]


def _remake(recording: int) -> None:
    queue.enqueue_next("remake_working_copy", recording, lane="slow")


def _upload(job: PoolImport) -> list[Owned]:
    return [Owned(name, needed=not job.outcome) for name in (job.source, job.captions) if name]


def _give_up(job: int) -> None:
    PoolImport.objects.filter(pk=job, outcome="").update(
        outcome="The file was lost. Upload it again."
    )


_takes = Recording.objects.only("uuid", "sha256", "size", "duration_ms")
_archives = Archive.objects.filter(is_stored=True).only("size")
_erasing = Job.objects.filter(kind=ERASE_ARCHIVE).exclude(state=Job.State.DONE).values("subject")

OWNERS = [
    Owner("originals", _takes, lambda it: [Owned(it.original_name, it.sha256, it.size)]),
    Owner("working", _takes, _working_copy, mend=_remake),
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
    Owner("imports", PoolImport.objects.all(), _upload, mend=_give_up),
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
]
