"""Matches a collection's profile columns to the campaign's questions, and keeps the rest."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from collector.campaigns.choices import ChoiceFinder
from collector.core.refusals import Refusal
from qc.files.text import one_line


@dataclass
class Matched:
    """A speaker's answers, and which of them fit no question or choice."""

    answers: dict[str, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)  # In words, for the summary.


def match_answers(questions: list[dict[str, Any]], given: dict[str, str]) -> Matched:
    """Turn a speaker's columns into answers. Keep what matches nothing as it was written."""
    known, finder = questions_by_name(questions), ChoiceFinder(questions)
    matched = Matched()
    for written_column, written in given.items():
        column, answer = one_line(written_column), one_line(written)
        if not answer:
            continue
        question = known.get(normalise_name(column))
        if question is None or question["key"] in matched.answers:
            matched.answers.setdefault(column, answer)
            matched.unmatched.append(f'column "{column}"')
        else:
            matched.answers[question["key"]] = answer
    values: dict[str, str] = {}
    for key, question in finder.questions.items():
        if key in matched.answers:
            try:
                values[key] = finder.value(key, matched.answers[key], values)
            except Refusal:
                matched.unmatched.append(
                    f'answer "{matched.answers[key]}" to "{question["label"]}"'
                )
    matched.answers |= values
    return matched


def questions_by_name(questions: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Index the questions by their normalised labels and keys."""
    return {normalise_name(it[name]): it for it in questions for name in ("label", "key")}


def normalise_name(name: str) -> str:
    """Fold letter case, underscores and hyphens, so that names can be compared."""
    return re.sub(r"[\s_-]+", " ", one_line(name).casefold()).strip()
