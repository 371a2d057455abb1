"""Builds a payee's statement, and the totals of pay that other pages show.

A statement has lines that add up to what was earned, and the payments made.
"""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import Q, Sum
from django.utils.translation import gettext as _

from collector.campaigns.models import Campaign, Speaker, Team
from collector.payouts import details, payees
from collector.payouts.books import Books
from collector.payouts.holds import Reason, Waiting
from collector.payouts.ledger import State
from collector.payouts.models import Details, Payment
from collector.payouts.money import as_decimal
from collector.payouts.payees import Key, Payee, key_of
from collector.recordings.models import Recording

Status = Recording.Status


@dataclass(frozen=True)
class MoneyOwed:
    """A campaign's totals of pay."""

    owed: Decimal  # Not yet in a batch.
    in_flight: Decimal  # Approved or sent.
    paid: Decimal
    missing_details: int  # Payees who are owed, and whose details are missing or have failed.


@dataclass(frozen=True)
class Earnings:
    """One payee's totals, where earned + adjustment = paid + in_flight + owed."""

    earned: Decimal
    adjustment: Decimal
    paid: Decimal
    in_flight: Decimal
    owed: Decimal
    has_details: bool  # Given, and not failed.


@dataclass(frozen=True)
class Line:
    """One line of a statement: a take, a fee, or a sum that tops them up."""

    label: str
    amount: Decimal
    note: str = ""
    recording: str | None = None
    received_at: datetime | None = None
    credited_ms: int | None = None


@dataclass(frozen=True)
class Statement:
    """All that a payee's page shows of their pay."""

    payee: Payee
    earnings: Earnings
    lines: list[Line]
    payments: list[Payment]
    details: Details | None
    reasons: list[Reason]

    @property
    def waiting(self) -> list[str]:
        """The reasons for waiting, in the payee's words and language, without repeats."""
        return list(dict.fromkeys(_(reason.payee_message) for reason in self.reasons))


def statement_of(payee: Payee) -> Statement:
    """Build a payee's statement. A merged speaker gets their survivor's."""
    payee = payees.person(payee)
    books, key = Books(payee.campaign, payee), key_of(payee)
    lines = (
        _speaker_lines(books, payee)
        if isinstance(payee, Speaker)
        else _volunteer_lines(books, payee)
    )
    payments = books.rows(Payment).select_related("batch", "details").order_by("pk")
    return Statement(
        payee,
        earnings(books, key),
        lines,
        list(payments),
        details.current(payee),
        Waiting(books).reasons_of(key),
    )


def earnings_of(payee: Payee) -> Earnings:
    """Return the totals of a volunteer, or of a whole person over their merged speakers."""
    return earnings(Books(payee.campaign, payee), key_of(payee))


def earnings(books: Books, key: Key) -> Earnings:
    in_flight, paid = _ledger_sums(books)
    return Earnings(
        earned=as_decimal(books.earned.get(key, 0)),
        adjustment=as_decimal(books.adjustment(key)),
        paid=paid,
        in_flight=in_flight,
        owed=as_decimal(books.owed.get(key, 0)),
        has_details=key in books.with_details(failed=False),
    )


def money_owed(campaign: Campaign) -> MoneyOwed:
    return totals(Books(campaign))


def totals(books: Books) -> MoneyOwed:
    missing = books.owed.keys() - books.with_details(failed=False)
    return MoneyOwed(as_decimal(sum(books.owed.values())), *_ledger_sums(books), len(missing))


def _ledger_sums(books: Books) -> tuple[Decimal, Decimal]:
    """Return the sums that are in flight and paid."""
    sums = books.rows(Payment).aggregate(
        in_flight=Sum("hundredths", filter=Q(state__in=Payment.IN_FLIGHT), default=0),
        paid=Sum("hundredths", filter=Q(state=State.PAID), default=0),
    )
    return as_decimal(sums["in_flight"]), as_decimal(sums["paid"])


def _speaker_lines(books: Books, speaker: Speaker) -> list[Line]:
    """Return a line for each take, then for erased speech or a settlement that adds to them.

    Each take is worth what it added, so the one that passed a threshold carries the sum for it.
    """
    rates = books.rates[speaker.terms_id]
    notes: dict[str, str] = {
        Status.PENDING: _("Being checked"),
        Status.HELD: _("Waiting for a person"),
        Status.REJECTED: _("Not accepted"),
        Status.ACCEPTED: _("Another recording counts for this one"),
    }
    takes = Recording.objects.filter(speaker__in=books.speakers).order_by("received_at", "pk")
    rows = takes.values_list("uuid", "received_at", "status", "credited_ms")
    kept_ms = max((ms for _pk, ms, _terms, _team in books.qualified), default=0)
    lines, so_far_ms, so_far = [], 0, 0
    for number, (uuid, received_at, status, credited_ms) in enumerate(rows, 1):
        note = "" if credited_ms else notes[status]
        if so_far_ms < rates.required_ms <= so_far_ms + credited_ms:
            note = _("Finished with this one")
        so_far_ms += credited_ms
        added = rates.for_speech(so_far_ms) - so_far if credited_ms else 0
        so_far += added
        label = _("Recording %d") % number
        lines.append(Line(label, as_decimal(added), note, str(uuid), received_at, credited_ms))
    if (kept := rates.for_speech(kept_ms) if kept_ms else 0) > so_far:
        lines.append(Line(_("Earned with erased recordings"), as_decimal(kept - so_far)))
        so_far = kept
    if (settled := books.settled.get(speaker.pk, 0)) > so_far:
        lines.append(Line(_("Settled by the organiser"), as_decimal(settled - so_far)))
    return lines


def _volunteer_lines(books: Books, team: Team) -> list[Line]:
    """Return a line for each recruit's fee and the bonus. A volunteer sees only names and fees."""
    rates, recruits = books.team_rates[team.pk], books.recruits[team.pk]
    speakers = Speaker.objects.filter(pk__in=recruits).only("name").order_by("pk")
    lines = [Line(it.name or it.pseudonym, as_decimal(rates.fee)) for it in speakers]
    if bonus := rates.for_team(len(recruits)) - rates.fee * len(recruits):
        lines.append(Line(_("Bonus for a full team"), as_decimal(bonus)))
    return lines
