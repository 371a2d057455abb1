"""Settles with the speakers whom closing a campaign would leave with nothing."""

from decimal import Decimal
from typing import NamedTuple

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.pay_rates import as_hundredths
from collector.core.refusals import Conflict, Refusal
from collector.payouts import holds, payees
from collector.payouts.books import Books
from collector.payouts.models import Settlement
from collector.payouts.money import as_decimal, format_amount

MOST_AT_ONCE = 2000


class Shortfall(NamedTuple):
    """A speaker who has some credit but did not qualify."""

    speaker_id: int
    credited_ms: int
    terms_id: int


class ShortfallRow(NamedTuple):
    """A shortfall as the closing page lists it."""

    speaker: payees.Payee
    credited_ms: int
    required_ms: int
    pro_rata: Decimal
    settled: Decimal | None


class Outcome(NamedTuple):
    """The numbers of speakers settled with, and still to be."""

    settled: int
    left_over: int  # Beyond MOST_AT_ONCE: settle again for these.


def fell_short(books: Books) -> list[Shortfall]:
    """Return those with some credit who did not qualify, the most credit first."""
    short = books.speakers.filter(qualified_at=None, credited_ms__gt=0, kept_ms=0)
    rows = short.order_by("-credited_ms", "pk").values_list("pk", "credited_ms", "terms")
    return [Shortfall(*row) for row in rows]


def shortfall_rows(books: Books, short: list[Shortfall]) -> list[ShortfallRow]:
    people, settled = payees.load([it.speaker_id for it in short]), books.settled
    return [
        ShortfallRow(
            people[pk],
            credited_ms,
            books.rates[terms].required_ms,
            as_decimal(books.rates[terms].pro_rata(credited_ms)),
            as_decimal(settled[pk]) if pk in settled else None,
        )
        for pk, credited_ms, terms in short
    ]


def offers(books: Books, short: list[Shortfall], each: Decimal | None = None) -> dict[int, int]:
    """Return the sum for each who has no settlement yet: pro rata, or `each`.

    No sum is more than the pay for qualifying.
    """
    sums = {}
    for pk, credited_ms, terms in short:
        rates = books.rates[terms]
        sums[pk] = (
            rates.pro_rata(credited_ms)
            if each is None
            else min(as_hundredths(each), rates.qualifying)
        )
    return {pk: offer for pk, offer in sums.items() if offer and pk not in books.settled}


@transaction.atomic
def settle_short(
    campaign: Campaign, user: User, each: Decimal | None = None, least_s: int = 0
) -> Outcome:
    """Settle with those who fell short and have at least `least_s` credited seconds."""
    books = _lock_closed_books(campaign)
    if each is not None:
        _check_amount(each, max(rates.qualifying for rates in books.rates.values()), campaign)
    short = [it for it in fell_short(books) if it.credited_ms >= least_s * 1000]
    return _settle(campaign, user, offers(books, short, each), "who fell short")


@transaction.atomic
def settle_short_teams(campaign: Campaign, user: User) -> Outcome:
    """End the wait of speakers whose team is not full. They get what their own takes earn."""
    waiting = sorted(holds.in_short_teams(_lock_closed_books(campaign)))
    return _settle(campaign, user, dict.fromkeys(waiting, 0), "whose team is not full")


@transaction.atomic
def settle_one(speaker: Speaker, amount: Decimal, user: User) -> None:
    """Set the least that a speaker gets.

    It replaces any earlier settlement, and ends a wait for their team.
    """
    payees.refuse_if_imported(speaker)
    campaign = speaker.campaign
    books = _lock_closed_books(campaign)
    speaker.refresh_from_db()
    speaker = speaker.merged_into or speaker
    _check_amount(amount, books.rates[speaker.terms_id].qualifying, campaign)
    agreed = {"hundredths": as_hundredths(amount), "credited_ms": speaker.credited_ms}
    Settlement.objects.create(campaign=campaign, speaker=speaker, **agreed)
    summary = f"Settled with {speaker.pseudonym} for {format_amount(amount, campaign.currency)}."
    audit_log.record(campaign, user, audit_log.Kind.PAYMENT, summary, speaker)


def _lock_closed_books(campaign: Campaign) -> Books:
    """Lock the campaign and return its books. Refuse unless it is closed."""
    campaign.lock()
    if not Campaign.objects.filter(pk=campaign.pk, state=Campaign.State.CLOSED).exists():
        raise Conflict("not_closed", "Close the campaign first. Until then they can still finish.")
    return Books(campaign)


def _check_amount(amount: Decimal, most: int, campaign: Campaign) -> None:
    if not 0 <= amount <= as_decimal(most):
        limit = format_amount(as_decimal(most), campaign.currency)
        raise Refusal("invalid", f"A settlement is between 0 and the pay for qualifying, {limit}.")


def _settle(campaign: Campaign, user: User, sums: dict[int, int], who: str) -> Outcome:
    """Store up to `MOST_AT_ONCE` settlements, and log them as one entry."""
    chosen = list(sums.items())[:MOST_AT_ONCE]
    if chosen:
        credit = dict(
            campaign.speakers.filter(pk__in=dict(chosen)).values_list("pk", "credited_ms")
        )
        Settlement.objects.bulk_create(
            Settlement(campaign=campaign, speaker_id=pk, hundredths=sum_, credited_ms=credit[pk])
            for pk, sum_ in chosen
        )
        total = as_decimal(sum(hundredths for _, hundredths in chosen))
        cost = f" for {format_amount(total, campaign.currency)}" if total else ""
        summary = f"Settled{cost} with speakers {who}: {len(chosen):,}."
        audit_log.record(campaign, user, audit_log.Kind.PAYMENT, summary)
    return Outcome(len(chosen), len(sums) - len(chosen))
