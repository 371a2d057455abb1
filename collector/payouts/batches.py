"""Proposes the next batch, and approves it only if it is still the one that was shown."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from django.db import transaction

from accounts.models import User
from collector.campaigns.models import Campaign
from collector.core.refusals import Conflict
from collector.payouts import ledger, listing, payees
from collector.payouts.books import Books
from collector.payouts.holds import Waiting
from collector.payouts.models import Batch, Claim, Cover, Details, Payment
from collector.payouts.money import as_decimal
from collector.payouts.payees import Key

# Uploads wait for the campaign's lock while a batch is approved, so that has to be brief.
MOST_PAYMENTS = 400


class Line(NamedTuple):
    """One payment of a proposed batch."""

    key: Key
    hundredths: int
    details_id: int


@dataclass(frozen=True)
class Proposal:
    """A batch that is not yet approved. Its digest changes with any sum or account in it."""

    number: int
    lines: list[Line]
    left_over: int  # Payees who are ready, for the batches after this one.
    digest: str

    @cached_property
    def amounts(self) -> dict[Key, int]:
        return {line.key: line.hundredths for line in self.lines}

    @property
    def total(self) -> Decimal:
        return as_decimal(sum(line.hundredths for line in self.lines))


def next_batch(campaign: Campaign) -> Proposal:
    return propose(Waiting(Books(campaign)))


def propose(waiting: Waiting) -> Proposal:
    """Build the next batch from the pay that is ready, up to `MOST_PAYMENTS` payees."""
    campaign, ready = waiting.books.campaign, waiting.ready
    keys = listing.in_order(ready)[:MOST_PAYMENTS]
    current = Details.objects.filter(payees.filter_by_keys(keys), current=True)
    details = dict(current.values_list(payees.KEY, "pk"))
    lines = [Line(key, ready[key], details[key]) for key in keys]
    number = campaign.batches.count() + 1
    contents = repr((campaign.pk, campaign.currency, number, lines))
    return Proposal(
        number, lines, len(ready) - len(keys), hashlib.sha256(contents.encode()).hexdigest()
    )


@transaction.atomic
def approve(campaign: Campaign, digest: str, user: User) -> Batch:
    """Create the next batch and its payments, if its digest is the one that the coordinator saw."""
    campaign.lock()
    waiting = Waiting(Books(campaign))
    proposal = propose(waiting)
    if proposal.digest != digest:
        raise Conflict(
            "batch_changed",
            "Nothing was approved: the batch changed after it was shown, or someone else "
            "approved it. Look at it again.",
        )
    if not proposal.lines:
        raise Conflict("nothing_ready", "Nobody is ready to be paid.")
    batch = campaign.batches.create(
        number=proposal.number, currency=campaign.currency, approved_by=user
    )
    payments = Payment.objects.bulk_create(
        Payment(
            campaign_id=campaign.pk,
            batch_id=batch.pk,
            hundredths=hundredths,
            details_id=details_id,
            **payees.ids_of(key),
        )
        for key, hundredths, details_id in proposal.lines
    )
    fees = {it.pk: unpaid_recruits(waiting, it.team_id) for it in payments if it.team_id}
    record_what_they_cover(payments, fees, waiting.books)
    ledger.append(batch, [(it.pk, it.hundredths) for it in payments], Payment.State.APPROVED, user)
    return batch


def unpaid_recruits(waiting: Waiting, team: int) -> list[int]:
    """Return a team's recruits whose fee can be paid and is in no payment yet."""
    committed = waiting.books.claims.committed
    return [it for it in waiting.payable_recruits.get(team, ()) if it not in committed]


def record_what_they_cover(
    payments: list[Payment], fees: Mapping[int, list[int]], books: Books
) -> None:
    """Record whose fees and whose merged takes each payment is for, so that none is paid twice.

    `fees` has the recruits of each volunteer's payment. An earlier record is replaced.
    """
    merged = defaultdict(list)
    for speaker, survivor in books.survivors.items():
        merged[survivor].append(speaker)
    for model in (Claim, Cover):
        model.objects.filter(payment__in=payments).delete()
    Claim.objects.bulk_create(Claim(payment_id=pk, speakers=people) for pk, people in fees.items())
    Cover.objects.bulk_create(
        Cover(payment=payment, speaker_id=speaker, survivor_id=person)
        for payment in payments
        for person in ([payment.speaker_id] if payment.speaker_id else fees.get(payment.pk, ()))
        for speaker in merged.get(person, ())
    )
