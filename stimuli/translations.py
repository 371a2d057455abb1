"""Translates the starter questions. They are stored in English, and no other question changes."""

import csv
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from django.utils import translation


@cache
def starter_questions() -> tuple[str, ...]:
    sheet = Path(__file__).parent / "starter" / "questions.csv"
    with sheet.open(encoding="utf-8", newline="") as rows:
        return tuple(row["question"] for row in csv.DictReader(rows))


def translated(question: str) -> str:
    """Return a starter question in the active language, and any other as it was written."""
    return translation.gettext(question) if question in starter_questions() else question


def in_every_language(question: str, languages: Iterable[str]) -> str:
    """Return each wording in which a speaker may have been shown a question, one a line."""
    if question not in starter_questions():
        return question
    wordings = []
    for language in languages:
        with translation.override(language):
            wordings.append(translated(question))
    return "\n".join(dict.fromkeys(wordings))
