"""Imports pictures or questions into a pool, for the command line and workers. Prints nothing."""

from collections.abc import Callable
from pathlib import Path

from qc.files import InputError
from stimuli.models import Pool
from stimuli.pictures import import_pictures
from stimuli.questions import import_questions
from stimuli.report import ImportReport, Problem
from stimuli.sources import SourceFile

__all__ = ["ImportReport", "InputError", "Problem", "import_stimuli"]

QUESTION_LISTS = (".txt", ".csv", ".tsv", ".xlsx")


def import_stimuli(
    source: Path,
    pool: Pool,
    *,
    captions: Path | None = None,
    sample: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ImportReport:
    """Add what is new in a folder or zip of pictures, or in a list of questions.

    Raises InputError, before anything is added, if the input as a whole is unusable. Rows commit
    in small batches, so an interrupted import goes on from where it was when it is run again.
    `progress` gets the number done and the total, on the calling thread.
    """
    progress = progress or (lambda done, total: None)
    if sample is not None and sample < 1:
        raise InputError("A sample needs a size of at least 1.")
    if not source.exists():
        raise InputError(f"There is nothing at {source}.")
    if source.is_dir() or source.suffix.lower() == ".zip":
        return import_pictures(source, pool, captions, sample, progress)
    if source.suffix.lower() not in QUESTION_LISTS:
        raise InputError(
            f"{source.name} is not a folder or zip of pictures, or a list of questions "
            f"({', '.join(QUESTION_LISTS)}). Unpack any other archive first."
        )
    if captions:
        raise InputError(f"{source.name} would be a list of questions, which takes no captions.")
    report = import_questions(SourceFile.at(source), pool, sample)
    progress(report.added + report.already_there, report.added + report.already_there)
    return report
