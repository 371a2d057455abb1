"""Reads the bank's result file and applies it to a batch.

The file gives an amount and an outcome for each reference. If any line is in doubt, none is
applied.
"""

import re
import unicodedata
from typing import IO, NamedTuple

from django.db import transaction

from accounts.models import User
from collector.core.refusals import Refusal
from collector.payouts import ledger
from collector.payouts.models import Batch, Payment
from collector.payouts.money import as_decimal
from qc.files.sheets import Column, InputError, Row, read_sheet

MAX_BYTES = 2_000_000
MAX_ROWS = 5_000
MOST_PROBLEMS_NAMED = 5
COLUMNS = (
    Column(
        "reference",
        ("customer reference", "client reference", "payment reference", "reference no", "ref"),
        ("reference", "ref"),
    ),
    Column("status", ("payment status", "result", "outcome", "state"), ("status",)),
    Column("amount", ("amount paid", "sum"), ("amount", "amt")),
)
STATUS_WORDS = {
    Payment.State.PAID: "paid success successful succeeded completed complete credited",
    Payment.State.FAILED: "failed failure fail rejected returned reversed declined bounced",
    "": "pending processing sent",
}
OUTCOMES = {word: str(outcome) for outcome, words in STATUS_WORDS.items() for word in words.split()}
# Marks before three digits (or two, in lakhs) group them; a last mark before one or two is decimal.
AMOUNT = re.compile(
    r"(?:[a-z]{1,3}\.?|[^\w\s(.,−–-])?\s*"
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<mark>[,.'’ ])(?:\d{2,3}(?P=mark))*\d{3})"
    r"(?:(?!(?P=mark))[.,](?P<part>\d{1,2}))?"
    r"\s*(?:[a-z]{3}|/-|[^\w\s)%.,−–-])?",
    re.I,
)


class Result(NamedTuple):
    """One line of the bank's file."""

    line: int
    reference: str
    outcome: str  # Empty while the bank has not finished.
    hundredths: int | None


class Applied(NamedTuple):
    """The numbers of payments that a result file changed or left as they were."""

    paid: int
    failed: int
    already_known: int
    in_flight: int  # Those of the batch that still have no outcome.


def apply_result(batch: Batch, name: str, source: bytes | IO[bytes], user: User) -> Applied:
    """Mark the batch's payments paid or failed as the file says, or refuse the whole file."""
    results, problems = read_results(name, source)
    if not results and not problems:
        raise Refusal("bad_result", f"{name} lists no payments.")
    with transaction.atomic():
        batch.campaign.lock()
        payments = {payment.reference: payment for payment in batch.payments.all()}
        first_lines: dict[str, Result] = {}
        for result in results:
            first = first_lines.setdefault(result.reference, result)
            if problem := _mismatch(result, first, payments.get(result.reference), batch):
                problems.append(f"Line {result.line}: {problem}.")
        if problems:
            more = len(problems) - MOST_PROBLEMS_NAMED
            named = problems[:MOST_PROBLEMS_NAMED] + [f"And {more:,} more."] * (more > 0)
            raise Refusal("bad_result", " ".join(["Nothing was changed.", *named]))
        moved = []
        for outcome in ledger.OUTCOMES:
            ids = [payments[it.reference].pk for it in results if it.outcome == outcome]
            moved.append(ledger.move(batch, batch.payments.filter(pk__in=ids), outcome, user))
        known = sum(bool(result.outcome) for result in results) - sum(moved)
        in_flight = batch.payments.filter(state__in=Payment.IN_FLIGHT).count()
        return Applied(moved[0], moved[1], known, in_flight)


def read_results(name: str, source: bytes | IO[bytes]) -> tuple[list[Result], list[str]]:
    """Return the file's readable lines, and a sentence for each line that is not."""
    try:
        rows = read_sheet(name, source, COLUMNS, max_bytes=MAX_BYTES, max_rows=MAX_ROWS)
    except InputError as error:
        raise Refusal("unreadable", str(error)) from error
    results, problems = [], []
    for row in rows:
        if not row.problem and not row["status"] and not re.search(r"\d{7}", row["reference"]):
            continue  # A total or a footnote.
        try:
            results.append(_parse_row(row))
        except ValueError as problem:
            problems.append(f"Line {row.line}: {problem}.")
    return results, problems


def _parse_row(row: Row) -> Result:
    if row.problem:
        raise ValueError(row.problem)
    status = unicodedata.normalize("NFKC", row["status"])
    outcome = OUTCOMES.get(status.casefold().rstrip(".") if status else "pending")
    if outcome is None:
        raise ValueError(f'the status "{row["status"][:30]}" is not paid, failed or pending')
    reference = row["reference"].strip("='\"").upper()
    return Result(row.line, reference, outcome, _parse_amount(row["amount"]))


def _parse_amount(text: str) -> int | None:
    if not text:
        return None
    found = AMOUNT.fullmatch(unicodedata.normalize("NFKC", text[:40]).lstrip("'"))
    if not found:
        raise ValueError(f'the amount "{text[:30]}" is not a number like 1250.50')
    return int(re.sub(r"\D", "", found["whole"]) + (found["part"] or "").ljust(2, "0"))


def _mismatch(result: Result, first: Result, payment: Payment | None, batch: Batch) -> str:
    """Return why a line does not fit the batch, or "". `first` is its reference's first line."""
    if payment is None:
        return f'"{result.reference[:30]}" is not a reference in batch {batch.number}'
    if result is not first:
        return f"{payment.reference} is on line {first.line} too. Ask the bank if it went twice"
    nothing_moved = result.outcome != Payment.State.PAID and not result.hundredths
    if result.hundredths != payment.hundredths and not nothing_moved:
        stated = "no amount" if result.hundredths is None else as_decimal(result.hundredths)
        return f"{payment.reference} was approved for {payment.amount}, but the file has {stated}"
    if result.outcome and payment.state in ledger.OUTCOMES and payment.state != result.outcome:
        return (
            f"{payment.reference} is marked {payment.state}, but the file says {result.outcome}. "
            "If the file is right, correct that payment first"
        )
    return ""
