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


def match(questions: list[dict[str, Any]], given: dict[str, str]) -> Matched:
    """Turn a speaker's columns into answers. Keep what matches nothing as it was written."""
    known = by_name(questions)
    matched = Matched()
    for written_column, written in given.items():
        column, answer = one_line(written_column), one_line(written)
        if not answer:
            continue
        question = known.get(plain(column))
        if question is None or question["key"] in matched.answers:
            matched.answers.setdefault(column, answer)
            matched.unmatched.append(f'column "{column}"')
            continue
        choices = question["choices"]
        values = {plain(it[name]): it["value"] for name in ("label", "value") for it in choices}
        matched.answers[question["key"]] = values.get(plain(answer), answer)
        if choices and plain(answer) not in values:
            matched.unmatched.append(f'answer "{answer}" to "{question["label"]}"')
    return matched


def by_name(questions: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Index the questions by their normalised labels and keys."""
    return {plain(it[name]): it for it in questions for name in ("label", "key")}


def plain(name: str) -> str:
    """Fold letter case, underscores and hyphens, so that names can be compared."""
    return re.sub(r"[\s_-]+", " ", one_line(name).casefold()).strip()
