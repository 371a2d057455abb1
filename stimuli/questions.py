"""Adds a list of questions to a pool."""

import hashlib
import re
from collections.abc import Iterator

from qc.files import InputError
from qc.files.sheets import Column, read_sheet
from qc.files.text import category_name, decode, lines_of, one_line
from stimuli.models import Pool, Stimulus
from stimuli.report import ImportReport, Problem
from stimuli.sampling import Subject, subject_of, varied_order
from stimuli.sources import SourceFile

MAX_QUESTIONS = 10_000
MAX_LENGTH = 500
COLUMNS = (
    Column("question", ("questions", "question text", "prompt", "prompts"), prose=True),
    Column("category", ("topic", "subject", "theme"), required=False),
)
_LIST_MARK = re.compile(r"^(?:\d+[.)]|[-*•])\s+")
# Spreadsheets export tables as .txt too.
_HEADED = re.compile(r"\s*(?:\w+[\t,;] ?)*questions?:? *[\t,;\r\n]", re.IGNORECASE)
_NAMES_A_PICTURE = re.compile(r"\S\.(?:jpe?g|png|webp)\b", re.IGNORECASE)


def import_questions(file: SourceFile, pool: Pool, sample: int | None) -> ImportReport:
    """Add the questions that the pool lacks: all of them, or enough to fill a varied sample."""
    report = ImportReport()
    questions: dict[str, Stimulus] = {}
    for line, text, category, problem in _read_questions(file):
        text = _LIST_MARK.sub("", one_line(text))
        if problem := problem or _fault(text):
            report.problems.append(Problem(f"{file.path} line {line}", problem))
            continue
        digest = hashlib.sha256(text.casefold().encode()).hexdigest()
        report.already_there += digest in questions
        question = Stimulus(
            pool=pool,
            kind=Stimulus.Kind.QUESTION,
            name=f"question-{digest[:12]}",
            text=text,
            category=category_name(category) or subject_of([text]).category,
            digest=digest,
        )
        questions.setdefault(digest, question)
    if not questions:
        cause = f" {report.problems[0]}." if report.problems else ""
        raise InputError(f"{file.path} holds no questions.{cause}")

    known = set(pool.stimuli.values_list("digest", flat=True))
    new = [digest for digest in questions if digest not in known]
    present = len(questions) - len(new)
    if sample:
        subjects = {digest: Subject(questions[digest].category, "") for digest in new}
        new = varied_order(subjects)[: max(0, sample - present)]
    Stimulus.objects.bulk_create([questions[digest] for digest in new], ignore_conflicts=True)
    report.added = len(new)
    report.already_there += present
    return report


def _read_questions(file: SourceFile) -> Iterator[tuple[int, str, str, str | None]]:
    """Yield the line number, text, category and problem of each row of a sheet or plain list."""
    data = file.read()
    if file.suffix != ".txt" or _HEADED.match(decode(file.path, data)):
        for row in read_sheet(file.path, data, COLUMNS, max_rows=MAX_QUESTIONS):
            yield row.line, row["question"], row["category"], row.problem
        return
    text = decode(file.path, data)
    if _NAMES_A_PICTURE.search(text[:500]):
        raise InputError(f"{file.path} looks like captions. Import its pictures' folder or zip.")
    lines = [(number, line) for number, line in enumerate(lines_of(text), 1) if line.strip()]
    if len(lines) > MAX_QUESTIONS:
        raise InputError(f"{file.path} has more than {MAX_QUESTIONS:,} rows.")
    yield from ((number, line, "", None) for number, line in lines if not line.startswith("#"))


def _fault(text: str) -> str | None:
    """Return why the text cannot be a question, or None."""
    if not any(character.isalpha() for character in text):
        return "it has no question"
    if len(text) > MAX_LENGTH:
        return f"the question is over {MAX_LENGTH} characters long"
    return None
