"""The figures that other pages show."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Q, Sum

from collector.campaigns.models import Campaign, Speaker, Team
from collector.payouts.amounts import as_decimal
from collector.payouts.books import Books
from collector.payouts.ledger import IN_FLIGHT, State
from collector.payouts.models import Payment
from collector.payouts.payees import Key, key_of


@dataclass(frozen=True)
class MoneyOwed:
    owed: Decimal  # Not yet in a batch.
    in_flight: Decimal  # Approved or sent.
    paid: Decimal
    missing_details: int  # Payees who are owed, and whose details are missing or have failed.


@dataclass(frozen=True)
class Earnings:
    """earned + adjustment = paid + in_flight + owed"""

    earned: Decimal
    adjustment: Decimal
    paid: Decimal
    in_flight: Decimal
    owed: Decimal
    has_details: bool  # Given, and not failed.


def money_owed(campaign: Campaign) -> MoneyOwed:
    return totals(Books(campaign))


def totals(books: Books) -> MoneyOwed:
    missing = books.owed.keys() - books.with_details(failed=False)
    return MoneyOwed(as_decimal(sum(books.owed.values())), *_ledger_sums(books), len(missing))


def earnings_of(team: Team) -> Earnings:
    return earnings(Books(team.campaign, team), key_of(team))


def speaker_earnings(speaker: Speaker) -> Earnings:
    """Those of the whole person, over merged speakers."""
    return earnings(Books(speaker.campaign, speaker), key_of(speaker))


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


def _ledger_sums(books: Books) -> tuple[Decimal, Decimal]:
    sums = books.rows(Payment).aggregate(
        in_flight=Sum("hundredths", filter=Q(state__in=IN_FLIGHT), default=0),
        paid=Sum("hundredths", filter=Q(state=State.PAID), default=0),
    )
    return as_decimal(sums["in_flight"]), as_decimal(sums["paid"])
