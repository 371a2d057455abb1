"""Imports pictures, questions and sentences into a pool, for commands and workers."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from qc.files import InputError
from stimuli.lists import TABLES, ListReader, Scope
from stimuli.models import Pool
from stimuli.pictures import import_pictures
from stimuli.renditions import SUFFIXES
from stimuli.report import ImportReport, Problem
from stimuli.sources import SourceFile, open_source
from stimuli.texts import import_texts

__all__ = ["ImportReport", "InputError", "Problem", "import_stimuli"]

LISTS = (".txt", *TABLES)


def import_stimuli(
    source: Path,
    pool: Pool,
    *,
    captions: Path | None = None,
    sample: int | None = None,
    kind: str = "",
    scope: Scope | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ImportReport:
    """Add what is new in a folder, a zip, a sheet or a text file. `kind` is for bare text.

    Raises InputError, before anything is added, if the input as a whole is unusable. Rows commit
    in small batches, so an interrupted import goes on from where it was when it is run again.
    `progress` gets the number done and the total, on the calling thread.
    """
    progress, scope = progress or (lambda done, total: None), scope or Scope()
    if sample is not None and sample < 1:
        raise InputError("A sample needs a size of at least 1.")
    if not source.exists():
        raise InputError(f"There is nothing at {source}.")
    is_list = not source.is_dir() and source.suffix.lower() != ".zip"
    if is_list and source.suffix.lower() not in LISTS:
        raise InputError(
            f"{source.name} is not a folder or zip of pictures, or a list of questions or "
            f"sentences ({', '.join(LISTS)}). Unpack any other archive first."
        )
    report = ImportReport()
    with ExitStack() as opened:

        @cache
        def files() -> list[SourceFile]:
            # A list's neighbours are looked at only if it names a file, and are not its problems.
            root, problems = (source.parent, []) if is_list else (source, report.problems)
            return opened.enter_context(open_source(root, problems))

        reader = ListReader(files, scope, kind, report)
        lists = [SourceFile.at(source)] if is_list else list(filter(reader.is_list, files()))
        rows = [row for file in lists for row in reader.read(file)]
        listed = [row for row in rows if row.picture]
        others = [] if is_list else [it for it in files() if it not in lists]
        others = [it for it in others if not reader.names(it)]
        if listed or not lists or any(file.suffix in SUFFIXES for file in others):
            groups = scope.picture_groups("", {})
            import_pictures(
                source, others, listed, groups, pool, captions, sample, progress, report
            )
        elif captions:
            raise InputError(f"{source.name} is a list with no pictures, so it takes no captions.")
        elif not rows:
            cause = f" {report.problems[0]}." if report.problems else ""
            raise InputError(f"{source.name} holds no questions, sentences or pictures.{cause}")
        if texts := [row for row in rows if not row.picture]:
            import_texts(texts, pool, sample, progress, report)
    return report
