"""Proposes the next batch, and approves it only if it is still the one that was shown."""

import hashlib
from collections import defaultdict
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
    rows = current.values_list("speaker", "team", "pk")
    details = {speaker or -team: pk for speaker, team, pk in rows}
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
            speaker_id=key if key > 0 else None,
            team_id=-key if key < 0 else None,
            hundredths=hundredths,
            details_id=details_id,
        )
        for key, hundredths, details_id in proposal.lines
    )
    _record_claims_and_covers(payments, waiting)
    ledger.append(batch, [(it.pk, it.hundredths) for it in payments], Payment.State.APPROVED, user)
    return batch


def _record_claims_and_covers(payments: list[Payment], waiting: Waiting) -> None:
    """Record whose fees and whose merged takes each payment is for, so that none is paid twice."""
    merged = defaultdict(list)
    for speaker, survivor in waiting.books.survivors.items():
        merged[survivor].append(speaker)
    claims, covers = [], []
    for payment in payments:
        people = [payment.speaker_id] if payment.speaker_id else []
        if payment.team_id:
            recruits = waiting.payable_recruits[payment.team_id]
            people = [it for it in recruits if it not in waiting.books.claims.teams]
            claims.append(Claim(payment=payment, speakers=people))
        covers += [
            Cover(payment=payment, speaker_id=speaker, survivor_id=person)
            for person in people
            for speaker in merged.get(person, ())
        ]
    Claim.objects.bulk_create(claims)
    Cover.objects.bulk_create(covers)
