"""Matches a collection's profile columns to the campaign's questions, and keeps the rest."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from qc.files.text import one_line


@dataclass
class Matched:
    """A speaker's answers, and which of them fit no question or choice."""

    answers: dict[str, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)  # In words, for the summary.


def match_answers(questions: list[dict[str, Any]], given: dict[str, str]) -> Matched:
    """Turn a speaker's columns into answers. Keep what matches nothing as it was written."""
    known = questions_by_name(questions)
    matched = Matched()
    for written_column, written in given.items():
        column, answer = one_line(written_column), one_line(written)
        if not answer:
            continue
        question = known.get(normalise_name(column))
        if question is None or question["key"] in matched.answers:
            matched.answers.setdefault(column, answer)
            matched.unmatched.append(f'column "{column}"')
            continue
        choices = question["choices"]
        values = {
            normalise_name(it[name]): it["value"] for name in ("label", "value") for it in choices
        }
        matched.answers[question["key"]] = values.get(normalise_name(answer), answer)
        if choices and normalise_name(answer) not in values:
            matched.unmatched.append(f'answer "{answer}" to "{question["label"]}"')
    return matched


def questions_by_name(questions: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Index the questions by their normalised labels and keys."""
    return {normalise_name(it[name]): it for it in questions for name in ("label", "key")}


def normalise_name(name: str) -> str:
    """Fold letter case, underscores and hyphens, so that names can be compared."""
    return re.sub(r"[\s_-]+", " ", one_line(name).casefold()).strip()
