"""Finds the choice that a sheet's cell names, and reads a question's choices from a sheet."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import IO, Any

from collector.campaigns.models import Language
from collector.campaigns.questions import Choice, Question
from collector.core.refusals import Refusal, refusing_bad_input
from qc.files.sheets import Column, Row, read_sheet
from qc.files.text import one_line

MAX_BYTES = 5_000_000
MAX_ROWS = 20_000
MOST_PROBLEMS = 12
ANY = ("", "any", "all", "*")  # What a cell holds when it limits nothing.


@lru_cache(maxsize=MAX_ROWS)
def folded(name: str) -> str:
    """Fold letter case, underscores and hyphens, so that names can be compared."""
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", one_line(name).casefold())


class ChoiceFinder:
    """Turns what people write into the values of choices. Make one for a whole sheet.

    A choice is named by its value or by any of its labels, in any letter case.
    """

    def __init__(self, questions: Iterable[Question]) -> None:
        self.questions = {each["key"]: each for each in questions if each["choices"]}
        self._by_value: dict[tuple[str, str], Choice] = {}
        self._by_name: dict[tuple[str, str], list[Choice]] = defaultdict(list)
        for key, question in self.questions.items():
            for choice in question["choices"]:
                self._by_value[key, choice["value"]] = choice
                names = [choice["value"], choice["label"], *choice.get("labels", {}).values()]
                for name in {*map(folded, names)}:
                    self._by_name[key, name].append(choice)

    def columns(self) -> list[Column]:
        """Return an optional column for each question with choices, headed by key or label."""
        keys = {*map(folded, self.questions)}
        return [
            Column(
                key,
                tuple(it for it in _labels(each) if folded(it) not in keys),
                required=False,
                merges=True,
            )
            for key, each in self.questions.items()
        ]

    def answers(self, cells: Mapping[str, str]) -> dict[str, str]:
        """Return the values that a row's cells name, by key. A blank cell names none."""
        if unknown := sorted(cells.keys() - self.questions.keys()):
            keys = ", ".join(self.questions) or "none"
            cause = f"“{unknown[0][:60]}” is not a profile question with choices. There are: "
            raise Refusal("invalid", f"{cause}{keys}.")
        found: dict[str, str] = {}
        for key in self.questions:  # A question comes after the one that it depends on.
            if cells.get(key, "").strip():
                found[key] = self.value(key, cells[key], found)
        return found

    def value(self, key: str, cell: str, known: Mapping[str, str] | None = None) -> str:
        """Return the value of the choice that a cell names, or refuse it.

        `known` has the row's other values, such as the state, which its district must be in.
        """
        question, known = self.questions[key], known or {}
        named, shown = self._by_name.get((key, folded(cell)), []), one_line(cell)[:60]
        fitting = [choice for choice in named if self._fits(key, choice, known)]
        if exact := [choice for choice in fitting if choice["value"] == cell.strip()]:
            return exact[0]["value"]
        if len(fitting) == 1:
            return fitting[0]["value"]
        if not named:
            raise Refusal("invalid", f"“{shown}” is not a choice of “{question['label']}”.")
        parent = question.get("depends_on")
        if not fitting:
            under = " or ".join(self._by_value[parent or "", it["parent"]]["label"] for it in named)
            raise Refusal("invalid", f"“{shown}” is a choice only under {under}.")
        values = " or ".join(choice["value"] for choice in fitting)
        advice = f"Give the {parent} too, or write" if parent else "Write"
        raise Refusal("invalid", f"Several choices are called “{shown}”. {advice} {values}.")

    def has(self, key: str, value: str) -> bool:
        return (key, value) in self._by_value

    def has_namesake(self, key: str, value: str) -> bool:
        choice = self._by_value.get((key, value))
        return bool(choice and self._by_name[key, folded(choice["label"])][1:])

    def without_parents(self, answers: Mapping[str, str]) -> dict[str, str]:
        """Return these values less those that others imply, so that a cell has one form."""
        implied = {
            it
            for pair in answers.items()
            for it in self.with_parents(dict([pair]))
            if it != pair[0]
        }
        return {key: value for key, value in answers.items() if key not in implied}

    def knows(self, key: str, cell: str) -> bool:
        return (key, folded(cell)) in self._by_name

    def with_parents(self, answers: Mapping[str, str]) -> dict[str, str]:
        """Return these values with those that they imply, as a district does its state."""
        found = dict(answers)
        for key, question in reversed(self.questions.items()):
            if "depends_on" in question and self.has(key, found.get(key, "")):
                found[question["depends_on"]] = self._by_value[key, found[key]]["parent"]
        return found

    def _fits(self, key: str, choice: Choice, known: Mapping[str, str]) -> bool:
        implied = self.with_parents({key: choice["value"]})
        return all(known.get(other, value) == value for other, value in implied.items())


def read_rows(
    name: str, source: bytes | IO[bytes], columns: Sequence[Column], max_rows: int = MAX_ROWS
) -> list[Row]:
    """Return a sheet's rows, or refuse a file that cannot be read or has none."""
    with refusing_bad_input("unreadable_sheet"):
        rows = read_sheet(name, source, columns, max_bytes=MAX_BYTES, max_rows=max_rows)
    if not rows:
        raise Refusal("empty_sheet", f"{name} has nothing below its header row.")
    return rows


def refuse_problems(problems: Sequence[str]) -> None:
    """Refuse a whole list if any of its rows is bad, and name the first of them."""
    if problems:
        more = len(problems) - MOST_PROBLEMS
        lines = [*problems[:MOST_PROBLEMS], *([f"And {more:,} more."] if more > 0 else [])]
        raise Refusal("invalid", "\n".join(lines))


def read_choices(
    sheet: tuple[str, bytes],
    question: Question,
    above: Sequence[Question],
    below: Sequence[Question],
    languages: Sequence[Language],
) -> list[dict[str, Any]]:
    """Return a question's choices as a sheet lists them, with `where` and the `cells` above each.

    `above` are the questions that it depends on, nearest first, and `below` those that depend on
    it. One sheet can serve them all: a header such as "value" or "hi" belongs to the last, and
    "state value" or "state hi" to another.
    """
    key = question["key"]
    names = _headers(question)
    bare = () if below else ("label", "choice", "name")
    details = {"value": ("value",)} | {it.code: (it.code, it.name) for it in languages}
    others = [*above, *below]
    keys = {folded(each["key"]) for each in (question, *others)}
    columns = [
        Column(
            each["key"],
            tuple(it for it in (*_headers(each), *extra) if folded(it) not in keys),
            required=each is question or each in above[:1],
            merges=True,
        )
        for each, extra in [(question, bare), *((it, ()) for it in others)]
    ]
    for detail, words in details.items():
        spelt = tuple(f"{name} {word}" for name in names for word in words)
        plain = tuple(f"{start}{word}" for start in ("", "label ", "name ") for word in words)
        columns.append(Column(f"{key}: {detail}", spelt, required=False))
        columns.append(Column(f"any: {detail}", plain, required=False))
    rows = read_rows(*sheet, columns)
    refuse_problems([f"{sheet[0]}, line {it.line}: {it.problem}." for it in rows if it.problem])
    if above:  # A note under the table would otherwise become a state.
        parent = above[0]["key"]
        served = {"", *(folded(row[parent]) for row in rows if row[key])}
        refuse_problems(
            [
                f"{sheet[0]}, line {row.line}: “{row[parent][:60]}” has no {key}. "
                "Give it one, or delete the row."
                for row in rows
                if folded(row[parent]) not in served
            ]
        )
    is_last = not any(each["key"] in rows[0].positions for each in below)

    def detail_of(row: Row, detail: str) -> str:
        return row[f"{key}: {detail}"] or (row[f"any: {detail}"] if is_last else "")

    return [
        {
            "label": row[key],
            "value": detail_of(row, "value"),
            "labels": {it.code: detail_of(row, it.code) for it in languages},
            "cells": {each["key"]: row[each["key"]] for each in above},
            "where": f"{sheet[0]}, line {row.line}",
        }
        for row in rows
        if row[key]
    ]


def _labels(question: Question) -> list[str]:
    return [question["label"], *question.get("labels", {}).values()]


def _headers(question: Question) -> list[str]:
    """Return what may head a question's column: "State" and "State name" do for home_state."""
    noun = question["key"].rpartition("_")[2]
    return [question["key"], *_labels(question), noun, f"{noun} name"]
