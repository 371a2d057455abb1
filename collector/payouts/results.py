"""Applies the bank's result to a batch: all of it, or, if any line is in doubt, none."""

from typing import IO, NamedTuple

from django.db import transaction

from accounts.models import User
from collector.payouts import ledger
from collector.payouts.amounts import as_decimal
from collector.payouts.models import Batch, Payment
from collector.payouts.result_sheets import Result, read_results
from collector.refusals import Refusal

MOST_PROBLEMS_NAMED = 5


class Applied(NamedTuple):
    paid: int
    failed: int
    already_known: int
    in_flight: int  # Those of the batch that still have no outcome.


def apply_result(batch: Batch, name: str, source: bytes | IO[bytes], user: User) -> Applied:
    results, problems = read_results(name, source)
    if not results and not problems:
        raise Refusal("bad_result", f"{name} lists no payments.")
    with transaction.atomic():
        batch.campaign.lock()
        payments = {payment.reference: payment for payment in batch.payments.all()}
        said: dict[str, Result] = {}
        for result in results:
            first = said.setdefault(result.reference, result)
            if problem := _problem(result, first, payments.get(result.reference), batch):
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
        in_flight = batch.payments.filter(state__in=ledger.IN_FLIGHT).count()
        return Applied(moved[0], moved[1], known, in_flight)


def _problem(result: Result, first: Result, payment: Payment | None, batch: Batch) -> str:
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
