"""Adds a folder's or zip's pictures to a pool.

Threads read, render and store the pictures on every core. Only the calling thread uses the
database.
"""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from qc.files import InputError
from stimuli.captions import CaptionIndex, captions_for
from stimuli.lists import Listed
from stimuli.models import Pool, Stimulus
from stimuli.renditions import SUFFIXES, BadPictureError, render
from stimuli.report import Group, ImportReport, Problem
from stimuli.sampling import Subject, shuffled, subject_of, varied_order
from stimuli.sources import SourceFile

BATCH = 200  # Rows to a transaction: SQLite has one writer, and uploads are waiting for it.
_UNREADABLE = (".heic", ".heif", ".svg", ".pdf", ".dng", ".cr2", ".nef", ".psd", ".jxl")


class _Prepared(NamedTuple):
    """A picture that has been hashed and, if it is new, rendered and stored."""

    name: str
    digest: str
    rendition: str = ""  # Empty if the pool has this picture already.
    width: int = 0
    height: int = 0


def import_pictures(
    source: Path,
    files: list[SourceFile],
    listed: list[Listed],
    groups: list[Group],
    pool: Pool,
    captions: Path | None,
    sample: int | None,
    progress: Callable[[int, int], None],
    report: ImportReport,
) -> None:
    """Add the pictures that the pool lacks: all of them, or enough to fill a varied sample.

    They are those that a sheet has `listed`, and those among `files`, which are for `groups`.
    """
    rows = [(row.picture, row) for row in listed if row.picture]
    named = list(dict.fromkeys(picture for picture, _ in rows))
    pictures = _pictures_by_name(source, named + files, report.problems)
    index = captions_for(pictures, files, captions, report.problems)
    report.captions_from = index.origin
    groups_by_name: dict[str, list[Group]] = {}
    for picture, row in rows:
        groups_by_name.setdefault(picture.name, []).extend(row.groups)
        if row.captions or row.category:
            reported = len(index.problems)
            index.add(row.where, picture.name, list(row.captions), row.category)
            report.problems += index.problems[reported:]
    writer = _PoolWriter(pool, index, report)
    # What the pool has counts toward a sample, so that asking again adds nothing.
    present = [name for name in pictures if name in writer.digest_by_name]
    absent = [name for name in pictures if name not in writer.digest_by_name]
    wanted = min(sample or len(pictures), len(pictures))
    queue = iter(present + (sample_order(absent, index) if wanted < len(pictures) else absent))
    done, total = 0, max(len(present), wanted)
    progress(done, total)
    names = list(islice(queue, total))
    while names:
        for result in _prepare_all((pictures[name] for name in names), writer.digest_by_name):
            if isinstance(result, Problem):
                report.problems.append(result)
            else:
                writer.add(result)
                report.place(result.digest, groups_by_name.get(result.name, groups))
            progress(done := min(done + 1, total), total)
        # A further round replaces the members of a sample that were bad or were copies.
        names = list(islice(queue, max(0, wanted - len(writer.seen))))
    writer.flush()


def sample_order(names: Collection[str], index: CaptionIndex) -> list[str]:
    """Order pictures for a varied sample.

    Those without captions come last, since speech cannot be checked against them.
    """
    subjects = {name: _subject(name, index) for name in names if index.key_of(name)}
    return varied_order(subjects) + shuffled(name for name in names if name not in subjects)


def _subject(name: str, index: CaptionIndex) -> Subject:
    category, topic = subject_of(index.as_written(name))
    return Subject(index.category(name) or category, topic)


def _pictures_by_name(
    source: Path, files: list[SourceFile], problems: list[Problem]
) -> dict[str, list[SourceFile]]:
    pictures: dict[str, list[SourceFile]] = {}
    for file in files:
        if (suffix := file.suffix) in SUFFIXES:
            pictures.setdefault(file.name, []).append(file)
        elif suffix in _UNREADABLE:
            problems.append(Problem(file.path, "this format cannot be read; save it as JPEG"))
    if not pictures:
        cause = f" {problems[0]}." if problems else ""
        raise InputError(f"{source.name} holds no pictures that Batao can read.{cause}")
    return pictures


def _prepare_all(
    pictures: Iterable[list[SourceFile]], digest_by_name: Mapping[str, str]
) -> Iterator[_Prepared | Problem]:
    """Yield one result for each list of same-named files, in order."""
    known = set(digest_by_name.values())
    # Threads, as a Celery worker may not start processes. The spare ones wait on storage.
    threads = (os.cpu_count() or 1) + 2
    with ThreadPoolExecutor(threads) as executor:
        running: deque[Future[_Prepared | Problem]] = deque()
        for copies in pictures:
            running.append(executor.submit(_prepare, copies, digest_by_name, known))
            if len(running) > 4 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _prepare(
    copies: list[SourceFile], digest_by_name: Mapping[str, str], known: Container[str]
) -> _Prepared | Problem:
    file, name = copies[0], copies[0].name
    try:
        data = file.read()
        # Kaggle's zip holds each picture twice, which is harmless. Two pictures with one name
        # would share captions and a name in releases.
        if rival := next((other for other in copies[1:] if other.read() != data), None):
            return Problem(file.path, f"{rival.path} differs but has the same name; rename one")
        digest = hashlib.sha256(data).hexdigest()
        if digest_by_name.get(name, digest) != digest:
            return Problem(file.path, "the pool has a different picture of this name; rename it")
        if digest in known:
            return _Prepared(name, digest)
        rendition = render(data)
    except (InputError, BadPictureError) as error:
        return Problem(file.path, str(error))
    stored_as = default_storage.save(rendition.storage_name, ContentFile(rendition.jpeg))
    return _Prepared(name, digest, stored_as, rendition.width, rendition.height)


class _PoolWriter:
    """A writer of a pool's rows in batches, which also keeps the report's counts."""

    def __init__(self, pool: Pool, index: CaptionIndex, report: ImportReport) -> None:
        self.pool, self.index, self.report = pool, index, report
        rows = pool.stimuli.filter(kind=Stimulus.Kind.PICTURE)
        self.by_digest = {row.digest: row for row in rows}
        self.digest_by_name = {row.name: row.digest for row in rows}
        self.seen: set[str] = set()
        self.new: list[Stimulus] = []
        self.changed: list[Stimulus] = []

    def add(self, picture: _Prepared) -> None:
        """Queue a new picture's row, or give captions to an existing row that has none."""
        if row := self.by_digest.get(picture.digest):
            self.report.already_there += 1
            if not row.captions and self._set_captions(row, picture.name):
                self.report.newly_captioned += 1
                self.changed.append(row)
        else:
            row = Stimulus(pool=self.pool, kind=Stimulus.Kind.PICTURE, **picture._asdict())
            self._set_captions(row, picture.name)
            self.by_digest[picture.digest] = row
            self.report.added += 1
            self.new.append(row)
        self.report.without_captions += not row.captions
        self.seen.add(picture.digest)
        if len(self.new) + len(self.changed) >= BATCH:
            self.flush()

    def flush(self) -> None:
        # A conflict means that another import of the same pictures got there first.
        Stimulus.objects.bulk_create(self.new, ignore_conflicts=True)
        with transaction.atomic():
            for row in self.changed:
                stored = self.pool.stimuli.filter(digest=row.digest)
                stored.update(captions=row.captions, category=row.category)
        self.new, self.changed = [], []

    def _set_captions(self, row: Stimulus, name: str) -> bool:
        """Set the row's captions and category. Return whether it has captions."""
        row.captions = self.index.captions(name)
        if self.index.key_of(name) or not row.category:
            row.category = _subject(name, self.index).category
        return bool(row.captions)
