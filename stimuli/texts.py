"""Adds questions and sentences to a pool, and says when two wordings are the same."""

import hashlib
import io
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from qc.files import InputError
from qc.scoring.normalisation import normalise
from stimuli.lists import Listed
from stimuli.models import Pool, Stimulus
from stimuli.report import ImportReport, Problem
from stimuli.sampling import Subject, subject_of, varied_order
from stimuli.spoken import LONGEST_PROMPT_S, store_spoken

BATCH = 1000  # Rows to a transaction: SQLite has one writer, and uploads are waiting for it.
_BRACKETS = re.compile(r"[\[\]<>]")  # `normalise` would drop what is in them, as a tag.


def sentence_key(text: str) -> str:
    """Return what a sentence shares with itself in another case, spacing, punctuation or form."""
    words = normalise(_BRACKETS.sub(" ", unicodedata.normalize("NFKC", text)))
    return _sha256(words.replace(" ", "").replace(".", ""))[:32]


def wording_digest(kind: str, text: str) -> str:
    """Return the digest by which a question or a sentence is recognised, in any language."""
    is_sentence = kind == Stimulus.Kind.SENTENCE
    return _sha256(f"\n{sentence_key(text)}" if is_sentence else text.casefold())


def fields_of(kind: str, text: str, language: str) -> dict[str, Any]:
    """Return the fields of a question or a sentence that follow from its words."""
    digest = wording_digest(kind, text)
    digest = _sha256(f"{language}\n{digest}") if language else digest
    return {
        "kind": kind,
        "name": f"{kind}-{digest[:12]}",
        "text": text,
        "language": language,
        "sentence_key": sentence_key(text) if kind == Stimulus.Kind.SENTENCE else "",
        "digest": digest,
    }


def import_texts(
    rows: list[Listed],
    pool: Pool,
    sample: int | None,
    progress: Callable[[int, int], None],
    report: ImportReport,
) -> None:
    """Add the questions and sentences that the pool lacks, or enough to fill a varied sample."""
    listed: dict[str, tuple[Stimulus, list[Listed]]] = {}
    for_any = {(row.kind, row.text.casefold()) for row in rows if not row.language}
    for number, row in enumerate(rows):
        category = row.category or subject_of([row.text]).category
        stimulus = Stimulus(
            pool=pool, category=category, **fields_of(row.kind, row.text, row.language)
        )
        if row.language and (row.kind, row.text.casefold()) in for_any:
            cause = "it is also listed for any language; keep one of the rows"
            report.problems.append(Problem(row.where, cause))
            continue
        report.already_there += stimulus.digest in listed
        listed.setdefault(stimulus.digest, (stimulus, []))[1].append(row)
        if not number % BATCH:
            progress(0, len(rows))

    known = set(pool.stimuli.values_list("digest", flat=True))
    present = [digest for digest in listed if digest in known]
    new = [digest for digest in listed if digest not in known]
    if sample:
        subjects = {digest: Subject(listed[digest][0].category, "") for digest in new}
        new = varied_order(subjects)[: max(0, sample - len(present))]
    chosen = present + new
    for start in range(0, len(chosen), BATCH):
        batch = []
        for done, digest in enumerate(chosen[start : start + BATCH], start + 1):
            stimulus, its_rows = listed[digest]
            if _place(digest, its_rows, report) and digest not in known:
                batch.append(stimulus)
            progress(done, len(chosen))
        Stimulus.objects.bulk_create(batch, ignore_conflicts=True)
        report.added += len(batch)
    report.already_there += len(present)


def _place(digest: str, rows: list[Listed], report: ImportReport) -> bool:
    """Store a stimulus's audio, and report whom it is for. Return False if the audio is bad."""
    audio = ""
    if spoken := [(row.where, row.audio) for row in rows if row.audio]:
        where, file = spoken[0]
        try:
            data = file.read()
            for other_row, other in spoken[1:]:
                if other.read() != data:
                    raise InputError(f"{other_row} gives the same question other audio; keep one")
            audio = store_spoken(io.BytesIO(data), LONGEST_PROMPT_S)
        except InputError as error:
            report.problems.append(Problem(where, f"{file.name}: {error}"))
            return False
    report.place(digest, [group for row in rows for group in row.groups], audio)
    return True


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
