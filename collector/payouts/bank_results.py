"""Reads the bank's result file and applies it to a batch.

The file gives an amount and a status for each reference. Only a final status changes a payment. If
any line is in doubt, none is applied.
"""

import re
import unicodedata
from typing import IO, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from collector.core.refusals import Refusal, refusing_bad_input
from collector.payouts import ledger
from collector.payouts.models import Batch, Payment
from collector.payouts.money import as_decimal
from qc.files.sheets import Column, Row, read_sheet

MAX_BYTES = 2_000_000
MAX_ROWS = 5_000
MOST_PROBLEMS_NAMED = 5
COLUMNS = (
    Column(
        "reference",
        (
            "customer reference",
            "client reference",
            "payment reference",
            "payout reference id",
            "reference no",
            "ref",
        ),
        ("reference", "ref"),
    ),
    Column(
        "status", ("payment status", "payout status", "result", "outcome", "state"), ("status",)
    ),
    Column("amount", ("amount paid", "payout amount", "sum"), ("amount", "amt")),
)
State = Payment.State
STATUS_WORDS = {
    State.PAID: "paid success successful succeeded completed complete credited processed",
    State.FAILED: "failed failure fail rejected returned reversed declined bounced",
    # The payer's side stopped these, so the payee's details are not at fault.
    State.CANCELLED: "cancelled canceled expired manually_rejected",
    "": "pending processing sent queued scheduled initiated issued received approved submitted "
    "in_progress in_process on_hold approval_pending pending_approval",
}
STATUSES = {word: str(status) for status, words in STATUS_WORDS.items() for word in words.split()}
CANCELLED_AT_BANK = "The bank's result says that it was cancelled."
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
    status: str  # Paid, failed or cancelled. Empty while the bank has not finished.
    hundredths: int | None

    @property
    def outcome(self) -> str:
        """The state that the line gives its payment. One that was sent and cancelled has failed."""
        return State.FAILED if self.status == State.CANCELLED else self.status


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

        def having(status: str) -> QuerySet[Payment]:
            ids = [payments[it.reference].pk for it in results if it.status == status]
            return batch.payments.filter(pk__in=ids)

        paid = ledger.move(batch, having(State.PAID), State.PAID, user)
        failed = ledger.move(batch, having(State.FAILED), State.FAILED, user)
        stopped = having(State.CANCELLED)
        failed += ledger.move(
            batch, stopped, State.FAILED, user, note=CANCELLED_AT_BANK, blame_details=False
        )
        known = sum(bool(result.status) for result in results) - paid - failed
        in_flight = batch.payments.filter(state__in=Payment.IN_FLIGHT).count()
        return Applied(paid, failed, known, in_flight)


def read_results(name: str, source: bytes | IO[bytes]) -> tuple[list[Result], list[str]]:
    """Return the file's readable lines, and a sentence for each line that is not."""
    with refusing_bad_input("unreadable"):
        rows = read_sheet(name, source, COLUMNS, max_bytes=MAX_BYTES, max_rows=MAX_ROWS)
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
    written = unicodedata.normalize("NFKC", row["status"]).casefold().rstrip(".")
    status = STATUSES.get(re.sub(r"[\s_-]+", "_", written) if row["status"] else "pending")
    if status is None:
        raise ValueError(
            f'the status "{row["status"][:30]}" is not paid, failed, cancelled or pending'
        )
    reference = row["reference"].strip("='\"").upper()
    return Result(row.line, reference, status, _parse_amount(row["amount"]))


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
    if payment.state in (State.APPROVED, State.CANCELLED):
        why = "was cancelled" if payment.state == State.CANCELLED else "has not been downloaded"
        return (
            f"{payment.reference} {why}, so it was in no file for the bank. "
            "Check that this is the right result, and ask the bank what it paid"
        )
    nothing_moved = result.outcome != State.PAID and not result.hundredths
    if result.hundredths != payment.hundredths and not nothing_moved:
        stated = "no amount" if result.hundredths is None else as_decimal(result.hundredths)
        return f"{payment.reference} was approved for {payment.amount}, but the file has {stated}"
    if result.outcome and payment.state in ledger.OUTCOMES and payment.state != result.outcome:
        return (
            f"{payment.reference} is marked {payment.state}, but the file says {result.status}. "
            "If the file is right, correct that payment first"
        )
    return ""
