"""Adds a folder's or zip's pictures to a pool."""

from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path

from django.db import transaction

from stimuli.captions.finding import captions_for
from stimuli.captions.index import CaptionIndex
from stimuli.models import Pool, Stimulus
from stimuli.preparing import Prepared, prepare_all
from stimuli.renditions import SUFFIXES
from stimuli.report import ImportReport, InputError, Problem
from stimuli.sampling import shuffled, varied_order
from stimuli.sources import SourceFile, open_source
from stimuli.subjects import Subject, subject_of

BATCH = 200  # Rows to a transaction: SQLite has one writer, and uploads are waiting for it.
_UNREADABLE = (".heic", ".heif", ".svg", ".pdf", ".dng", ".cr2", ".nef", ".psd", ".jxl")


def import_pictures(
    source: Path,
    pool: Pool,
    captions: Path | None,
    sample: int | None,
    progress: Callable[[int, int], None],
) -> ImportReport:
    report = ImportReport()
    with open_source(source, report.problems) as files:
        pictures = _by_name(source, files, report.problems)
        index = captions_for(pictures, files, captions, report.problems)
        report.captions_from = index.origin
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
            for result in prepare_all((pictures[name] for name in names), writer.digest_by_name):
                if isinstance(result, Problem):
                    report.problems.append(result)
                else:
                    writer.take(result)
                progress(done := min(done + 1, total), total)
            # A further round replaces the members of a sample that were bad or were copies.
            names = list(islice(queue, max(0, wanted - len(writer.seen))))
        writer.flush()
    return report


def sample_order(names: Collection[str], index: CaptionIndex) -> list[str]:
    """Pictures without captions come last, since speech cannot be checked against them."""
    subjects = {name: _subject(name, index) for name in names if index.key_of(name)}
    return varied_order(subjects) + shuffled(name for name in names if name not in subjects)


def _subject(name: str, index: CaptionIndex) -> Subject:
    category, topic = subject_of(index.as_written(name))
    return Subject(index.category(name) or category, topic)


def _by_name(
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


class _PoolWriter:
    def __init__(self, pool: Pool, index: CaptionIndex, report: ImportReport) -> None:
        self.pool, self.index, self.report = pool, index, report
        rows = pool.stimuli.filter(kind=Stimulus.Kind.PICTURE)
        self.by_digest = {row.digest: row for row in rows}
        self.digest_by_name = {row.name: row.digest for row in rows}
        self.seen: set[str] = set()
        self.new: list[Stimulus] = []
        self.changed: list[Stimulus] = []

    def take(self, picture: Prepared) -> None:
        if row := self.by_digest.get(picture.digest):
            self.report.already_there += 1
            if not row.captions and self._describe(row, picture.name):
                self.report.newly_captioned += 1
                self.changed.append(row)
        else:
            row = Stimulus(pool=self.pool, kind=Stimulus.Kind.PICTURE, **picture._asdict())
            self._describe(row, picture.name)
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

    def _describe(self, row: Stimulus, name: str) -> bool:
        row.captions = self.index.captions(name)
        if self.index.key_of(name) or not row.category:
            row.category = _subject(name, self.index).category
        return bool(row.captions)
