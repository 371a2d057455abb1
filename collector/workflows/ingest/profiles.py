"""Matches a collection's profile columns to the campaign's questions, and keeps the rest."""

import re
from dataclasses import dataclass, field
from typing import Any

from stimuli.text import one_line


@dataclass
class Matched:
    answers: dict[str, str] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)  # In words, for the summary.


def match(questions: list[dict[str, Any]], given: dict[str, str]) -> Matched:
    asked = {_plain(it[name]): it for name in ("label", "key") for it in questions}
    matched = Matched()
    for written_column, written in given.items():
        column, answer = one_line(written_column), one_line(written)
        if not answer:
            continue
        question = asked.get(_plain(column))
        if question is None or question["key"] in matched.answers:
            matched.answers.setdefault(column, answer)
            matched.unmatched.append(f'column "{column}"')
            continue
        choices = question["choices"]
        values = {_plain(it[name]): it["value"] for name in ("label", "value") for it in choices}
        matched.answers[question["key"]] = values.get(_plain(answer), answer)
        if choices and _plain(answer) not in values:
            matched.unmatched.append(f'answer "{answer}" to "{question["label"]}"')
    return matched


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", one_line(name).casefold()).strip()
