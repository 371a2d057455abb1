"""Builds the rows of one page of payees, batches, volunteers or staff, in a few queries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from django.db.models import Count, QuerySet, Sum

from collector.campaigns.models import Campaign, Role, Team
from collector.campaigns.pay_rates import MINUTE_MS
from collector.checks import voice_groups
from collector.payouts import detail_changes, details, holds, payees, work
from collector.payouts.books import Books
from collector.payouts.holds import Reason, Waiting
from collector.payouts.models import Batch, Details, Payment, StaffMember, Work
from collector.payouts.money import as_decimal
from collector.payouts.payees import Key, Payee
from collector.recordings import speaker_flags

MOST_SHARERS_NAMED = 5
NO_PROOF = "The old number proves nothing now: it was tried too often, or someone else gave it too."
EVIDENCE = {holds.SPEECH: speaker_flags.explain_flags, holds.VOICE: voice_groups.explain_matches}


@dataclass
class PayeeLine:
    """A payee with a sum, their details and, in a list of holds, the evidence."""

    payee: Payee
    amount: Decimal
    details: Details | None
    shares_with: list[Payee] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    more_sharers: int = 0
    change: Details | None = None
    displaced: list[Details] = field(default_factory=list)

    @property
    def link(self) -> str:
        return payees.pay_path(self.payee)


@dataclass(frozen=True)
class BatchRow:
    """A batch with its sums by state."""

    batch: Batch
    total: Decimal
    in_flight: Decimal
    paid: Decimal
    failed: Decimal
    cancelled: Decimal  # No part of the total.


@dataclass(frozen=True)
class VolunteerRow:
    """A team with what its volunteer has earned and is owed."""

    team: Team
    qualified: int
    earned: Decimal
    owed: Decimal
    has_details: bool


@dataclass(frozen=True)
class StaffRow:
    """A transcriber or reviewer, with their work and what it has earned."""

    staff: StaffMember
    has_role: bool
    verified_minutes: float
    decisions: int
    unverified: Decimal  # What their submitted transcripts will earn.
    unverifiable: int  # Of those, the ones whose recordings were rejected or erased.
    earned: Decimal
    owed: Decimal
    has_details: bool


def in_order(keys: set[Key] | Mapping[Key, int]) -> list[Key]:
    """Sort payees: speakers in the order that they joined, then volunteers, then staff."""
    ordered = sorted(keys, key=abs)
    return [key for key in ordered if key > 0] + [key for key in ordered if key < 0]


def payee_rows(keys: Sequence[Key], amounts: Mapping[Key, int]) -> list[PayeeLine]:
    people, given = payees.load(keys), details.current_by_key(keys)
    return [PayeeLine(people[key], as_decimal(amounts[key]), given.get(key)) for key in keys]


def waiting_rows(waiting: Waiting, reason: Reason, keys: Sequence[Key]) -> list[PayeeLine]:
    """Return rows for payees who wait for this reason, with the evidence for it."""
    books, found = waiting.books, payee_rows(keys, waiting.amounts(reason, keys))
    if reason is holds.SHARED:
        sharers = holds.sharers(books)
        others = [in_order(sharers.get(key, set()) - {key}) for key in keys]
        people = payees.load({key for group in others for key in group[:MOST_SHARERS_NAMED]})
        for row, group in zip(found, others, strict=True):
            row.shares_with = [people[key] for key in group[:MOST_SHARERS_NAMED]]
            row.more_sharers = len(group) - len(row.shares_with)
    elif reason is holds.CHANGED:
        changes = detail_changes.proposed_by_key(keys)
        for row, key in zip(found, keys, strict=True):
            row.change = changes.get(key)
            if row.details and row.details.tries >= Details.MOST_TRIES:
                row.evidence = [NO_PROOF]
    elif reason is holds.DISPLACED:
        unused = holds.displaced_details(books)
        for row, key in zip(found, keys, strict=True):
            row.displaced = unused.get(key, [])
    elif explain := EVIDENCE.get(reason):
        sentences = explain(books.campaign, keys)
        for row, key in zip(found, keys, strict=True):
            row.evidence = sentences.get(key, [])
    return found


def batch_rows(batches: Sequence[Batch]) -> list[BatchRow]:
    payments = Payment.objects.filter(batch__in=[0, *(batch.pk for batch in batches)])
    grouped = payments.values_list("batch", "state").annotate(Sum("hundredths"))
    sums = {(batch, state): total for batch, state, total in grouped}
    found = []
    for batch in batches:
        approved, sent, paid, failed, cancelled = (
            as_decimal(sums.get((batch.pk, state), 0)) for state in Payment.State.values
        )
        total = approved + sent + paid + failed
        found.append(BatchRow(batch, total, approved + sent, paid, failed, cancelled))
    return found


def volunteer_rows(campaign: Campaign, teams: Sequence[Team]) -> list[VolunteerRow]:
    books = Books(campaign)
    usable = books.with_details(failed=False)
    return [
        VolunteerRow(
            team,
            len(books.recruits.get(team.pk, ())),
            as_decimal(books.earned.get(-team.pk, 0)),
            as_decimal(books.owed.get(-team.pk, 0)),
            -team.pk in usable,
        )
        for team in teams
    ]


def staff_of(campaign: Campaign) -> QuerySet[StaffMember]:
    return campaign.staff.select_related("user").order_by("user__name", "pk")


def staff_rows(campaign: Campaign, staff: Sequence[StaffMember]) -> list[StaffRow]:
    books, keys = Books(campaign), [payees.key_of(it) for it in staff]
    usable = {key for key, given in details.current_by_key(keys).items() if not given.failed}
    roles = set(campaign.roles.filter(kind=Role.Kind.REVIEWER).values_list("user", flat=True))
    unverifiable = dict(work.unverifiable(staff).values_list("staff").annotate(Count("pk")))
    ms, decisions, unverified = Counter[int](), Counter[int](), Counter[int]()
    for tally in books.tallies.filter(staff__in=staff):
        if tally.state == Work.State.SUBMITTED:
            unverified[tally.staff_id] += tally.hundredths
        elif tally.state == Work.State.EARNED:
            ms[tally.staff_id] += tally.ms
            decisions[tally.staff_id] += tally.count * (tally.kind != Work.Kind.TRANSCRIPT)
    return [
        StaffRow(
            it,
            it.user_id in roles,
            ms[it.pk] / MINUTE_MS,
            decisions[it.pk],
            as_decimal(unverified[it.pk]),
            unverifiable.get(it.pk, 0),
            as_decimal(books.earned.get(key, 0)),
            as_decimal(books.owed.get(key, 0)),
            key in usable,
        )
        for it, key in zip(staff, keys, strict=True)
    ]
