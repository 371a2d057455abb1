"""Reads the bank's result: for each reference, an amount and what became of it."""

import re
import unicodedata
from typing import IO, NamedTuple

from collector.payouts.models import Payment
from collector.refusals import Refusal
from stimuli.sheets import Column, InputError, Row, read_sheet

MAX_BYTES = 2_000_000
MAX_ROWS = 5_000
COLUMNS = (
    Column(
        "reference",
        ("customer reference", "client reference", "payment reference", "reference no", "ref"),
        ("reference", "ref"),
    ),
    Column("status", ("payment status", "result", "outcome", "state"), ("status",)),
    Column("amount", ("amount paid", "sum"), ("amount", "amt")),
)
WORDS = {
    Payment.State.PAID: "paid success successful succeeded completed complete credited",
    Payment.State.FAILED: "failed failure fail rejected returned reversed declined bounced",
    "": "pending processing sent",
}
OUTCOMES = {word: str(outcome) for outcome, words in WORDS.items() for word in words.split()}
# Marks before three digits (or two, in lakhs) group them; a last mark before one or two is decimal.
AMOUNT = re.compile(
    r"(?:[a-z]{1,3}\.?|[^\w\s(.,−–-])?\s*"
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<mark>[,.'’ ])(?:\d{2,3}(?P=mark))*\d{3})"
    r"(?:(?!(?P=mark))[.,](?P<part>\d{1,2}))?"
    r"\s*(?:[a-z]{3}|/-|[^\w\s)%.,−–-])?",
    re.I,
)


class Result(NamedTuple):
    line: int
    reference: str
    outcome: str  # Empty while the bank has not finished.
    hundredths: int | None


def read_results(name: str, source: bytes | IO[bytes]) -> tuple[list[Result], list[str]]:
    """The rows that can be trusted, and a sentence for each that cannot."""
    try:
        rows = read_sheet(name, source, COLUMNS, max_bytes=MAX_BYTES, max_rows=MAX_ROWS)
    except InputError as error:
        raise Refusal("unreadable", str(error)) from error
    results, problems = [], []
    for row in rows:
        if not row.problem and not row["status"] and not re.search(r"\d{7}", row["reference"]):
            continue  # A total or a footnote.
        try:
            results.append(_result(row))
        except ValueError as problem:
            problems.append(f"Line {row.line}: {problem}.")
    return results, problems


def _result(row: Row) -> Result:
    if row.problem:
        raise ValueError(row.problem)
    status = unicodedata.normalize("NFKC", row["status"])
    outcome = OUTCOMES.get(status.casefold().rstrip(".") if status else "pending")
    if outcome is None:
        raise ValueError(f'the status "{row["status"][:30]}" is not paid, failed or pending')
    reference = row["reference"].strip("='\"").upper()
    return Result(row.line, reference, outcome, _hundredths(row["amount"]))


def _hundredths(text: str) -> int | None:
    if not text:
        return None
    found = AMOUNT.fullmatch(unicodedata.normalize("NFKC", text[:40]).lstrip("'"))
    if not found:
        raise ValueError(f'the amount "{text[:30]}" is not a number like 1250.50')
    return int(re.sub(r"\D", "", found["whole"]) + (found["part"] or "").ljust(2, "0"))
