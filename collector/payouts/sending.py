"""Checks a batch against the books as it leaves, so that a bank file holds only what is owed.

A payment never changes. One that is no longer owed in full is cancelled, and a smaller one takes
its place if a part still is.
"""

from dataclasses import dataclass
from decimal import Decimal

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Speaker
from collector.core.refusals import Conflict
from collector.payouts import batches, details, holds, ledger, payees
from collector.payouts.books import Books
from collector.payouts.holds import Waiting
from collector.payouts.models import Batch, Claim, Details, Payment
from collector.payouts.money import as_decimal

State = Payment.State
MOST_NAMED = 5
# These are no reason to doubt money that has left, or that heard takes have earned by themselves.
SET_OFF_BY_NEW_TAKES = (holds.UNCHECKED, holds.DEEP, holds.UNHEARD)


@dataclass(frozen=True)
class Change:
    """A payment in flight that the books no longer bear out."""

    payment: Payment
    hundredths: int  # The part that can still be paid.
    why: str

    @property
    def amount(self) -> Decimal:
        return as_decimal(self.hundredths)


class Outgoing:
    """A batch's payments in flight, beside what their payees are owed now."""

    def __init__(self, batch: Batch) -> None:
        in_flight = batch.payments.filter(state__in=Payment.IN_FLIGHT).order_by("pk")
        self.payments = list(in_flight.select_related("details", *Payment.PAYEES))
        self.is_sent = any(it.state == State.SENT for it in self.payments)
        self.books = Books(batch.campaign, before=batch)
        self._claimed = self._load_claims()
        self.waiting = Waiting(
            self.books, dict.fromkeys(SET_OFF_BY_NEW_TAKES, self._beyond_doubt())
        )
        # For each volunteer's payment, those of its recruits who are still payable.
        self.fees = {
            it.pk: [
                person
                for person in batches.unpaid_recruits(self.waiting, it.team_id)
                if person in self._claimed.get(it.pk, ())
            ]
            for it in self.payments
            if it.team_id
        }

    def changes(self) -> list[Change]:
        return [change for it in self.payments if (change := self._change_of(it))]

    def _load_claims(self) -> dict[int, set[int]]:
        """Return the people whom each volunteer's payment was approved for."""
        claims = Claim.objects.filter(payment__in=self.payments).values_list("payment", "speakers")
        return {pk: {self.books.survivors.get(it, it) for it in people} for pk, people in claims}

    def _beyond_doubt(self) -> set[int]:
        """Return the people in this batch whose further takes cannot put it in doubt."""
        sums = {it.speaker_id: it.hundredths for it in self.payments if it.speaker_id}
        people = set(sums).union(*self._claimed.values())
        if self.is_sent:
            return people
        found = set()
        heard = Speaker.objects.filter(pk__in=people).values_list("pk", "terms", "heard_ms")
        for pk, terms, heard_ms in heard:
            rates, due = self.books.rates[terms], sums.get(pk, 0) + self.books.committed.get(pk, 0)
            if heard_ms >= max(rates.required_ms, 1) and rates.for_speech(heard_ms) >= due:
                found.add(pk)
        return found

    def _change_of(self, payment: Payment) -> Change | None:
        key = payees.key_of_row(payment)
        if survivor := self.books.survivors.get(key):
            return Change(payment, 0, f"They were merged into {Speaker(pk=survivor)}.")
        payable, is_current = self._payable(payment, key), _is_current(payment.details)
        if payable >= payment.hundredths:
            return None if is_current else Change(payment, 0, "Their payment details have changed.")
        if reasons := self.waiting.reasons_of(key):
            why = f"Waiting: {', '.join(it.label.lower() for it in reasons)}."
        else:
            why = "Less is owed now." if payable else "Nothing is owed now."
        return Change(payment, payable if is_current else 0, why)

    def _payable(self, payment: Payment, key: int) -> int:
        ready = self.waiting.ready.get(key, 0)
        if not (ready and payment.team_id):
            return ready
        # Recruits who qualified since are for a later batch, and must not stand in for the others.
        team = payment.team_id
        since = len(batches.unpaid_recruits(self.waiting, team)) - len(self.fees[payment.pk])
        fees = self.books.team_rates[team].for_team(
            len(self.waiting.payable_recruits[team]) - since
        )
        return max(fees - self.books.committed.get(key, 0), 0)


def send(batch: Batch, user: User) -> None:
    """Mark the batch sent, less what is no longer owed. Call it under the campaign's lock.

    A batch that was sent before goes out again only whole, since the bank may have either file.
    """
    outgoing = Outgoing(batch)
    changes = outgoing.changes()
    if outgoing.is_sent:
        _refuse_if_changed(changes)
        summary = f"Batch {batch.number}: downloaded again."
        audit_log.record(batch.campaign, user, audit_log.Kind.PAYMENT, summary)
        return
    going = {it.pk: it for it in outgoing.payments}
    for change in changes:
        old = going.pop(change.payment.pk)
        note, recruits = change.why, outgoing.fees.pop(old.pk, None)
        if change.hundredths:
            new = _approve_part(change, user)
            going[new.pk], note = new, f"{note} {new.reference} takes its place."
            if recruits is not None:
                outgoing.fees[new.pk] = recruits
        ledger.append(batch, [(old.pk, old.hundredths)], State.CANCELLED, user, note)
    batches.record_what_they_cover(list(going.values()), outgoing.fees, outgoing.books)
    ledger.append(batch, [(pk, it.hundredths) for pk, it in going.items()], State.SENT, user)


def _is_current(used: Details) -> bool:
    """Return whether these details, or the same ones given again, are the payee's now."""
    if used.current:
        return True
    now = details.current(used.payee)
    fields = ("method", "holder", "number", "provider")
    return now is not None and all(getattr(now, it) == getattr(used, it) for it in fields)


def _approve_part(change: Change, user: User) -> Payment:
    old = change.payment
    new = old.batch.payments.create(
        campaign_id=old.campaign_id,
        speaker_id=old.speaker_id,
        team_id=old.team_id,
        staff_id=old.staff_id,
        details_id=old.details_id,
        hundredths=change.hundredths,
    )
    note = f"In place of {old.reference}."
    ledger.append(old.batch, [(new.pk, new.hundredths)], State.APPROVED, user, note)
    return new


def _refuse_if_changed(changes: list[Change]) -> None:
    if changes:
        named = [f"{it.payment.reference}: {it.why}" for it in changes[:MOST_NAMED]]
        raise Conflict(
            "no_longer_owed",
            "This batch was downloaded before, and has since changed. "
            f"{' '.join(named)} Mark each such payment as paid, or as one that the bank never got. "
            "Then download the rest.",
        )
