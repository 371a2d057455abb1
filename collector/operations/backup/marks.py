"""Carries the record of withdrawals into a backup, and applies it after a restore."""

import re
from collections.abc import Iterator
from pathlib import Path

from django.db.models import QuerySet

from collector.campaigns.models import Speaker
from collector.core.parallel import in_threads
from collector.core.refusals import Refusal
from collector.operations.backup.folder import MARKS, Folder
from collector.privacy import deletion, erasure_marks, withdrawal
from collector.privacy.erasure_marks import SPEAKER, TAKE
from collector.recordings.models import Recording

MARK = re.compile(f"({SPEAKER}|{TAKE})-[0-9a-f]{{32}}")


def read(path: Path) -> set[str]:
    """Return the marks in a record, or in the backup folder that holds one."""
    path = path / MARKS if path.is_dir() else path
    if not path.is_file():
        raise Refusal("no_record", f"There is no record of withdrawals at {path}.")
    marks = set()
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            if MARK.fullmatch(line):
                marks.add(line)
            elif line:
                raise Refusal("bad_record", f"Line {number} of {path} is not a withdrawal's mark.")
    return marks


def update(folder: Folder) -> None:
    """Add this installation's marks to the backup's record, which only ever grows."""
    before = read(folder.marks_path)
    marks = {
        *before,
        *erasure_marks.in_database(),
        *filter(MARK.fullmatch, erasure_marks.in_storage()),
    }
    if marks != before:
        folder.replace(folder.marks_path, (f"{mark}\n".encode() for mark in sorted(marks)))


def apply(given: set[str]) -> tuple[int, int]:
    """Erase again whatever these marks, or those in storage, name.

    Return how many speakers were withdrawn, and how many other takes deleted.
    """
    stored = set(erasure_marks.in_storage())
    list(in_threads(erasure_marks.save, given - stored))
    marks = given | stored
    speakers = list(_marked(Speaker.objects.filter(withdrawn_at=None), SPEAKER, marks))
    # Marked speakers only: one merged with them since may not have asked to leave.
    marked = Speaker.objects.filter(pk__in=speakers)
    for pk in speakers:
        withdrawal.withdraw(Speaker.objects.get(pk=pk), marked)
    takes = list(_marked(Recording.objects.all(), TAKE, marks))
    for pk in takes:
        deletion.delete_take(Recording.objects.get(pk=pk))
    return len(speakers), len(takes)


def _marked(
    rows: QuerySet[Speaker] | QuerySet[Recording], kind: str, marks: set[str]
) -> Iterator[int]:
    for pk, uuid in rows.values_list("pk", "uuid").iterator() if marks else ():
        if erasure_marks.mark_name(kind, uuid) in marks:
            yield pk
