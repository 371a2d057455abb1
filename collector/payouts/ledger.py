"""Moves payments through approved, sent, and paid or failed. Each move appends an entry."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.core.refusals import Conflict, Refusal
from collector.payouts import details
from collector.payouts.models import Batch, Details, Entry, Payment, reference_of
from collector.payouts.money import as_decimal, format_amount

State = Payment.State
OUTCOMES = (State.PAID, State.FAILED)


def entries_of(campaign: Campaign) -> QuerySet[Entry]:
    """Return the campaign's ledger, the newest entry first."""
    entries = Entry.objects.filter(payment__campaign=campaign).order_by("-pk")
    payments = Payment.objects.select_related("batch", "speaker", "team")
    return entries.prefetch_related("user", Prefetch("payment", payments))


def payments_of(batch: Batch) -> QuerySet[Payment]:
    return batch.payments.select_related("speaker", "team", "details").order_by("pk")


@transaction.atomic
def mark_batch_paid(batch: Batch, user: User) -> int:
    """Mark paid every payment of the batch that has no outcome yet, and return how many."""
    batch.campaign.lock()
    return move(batch, batch.payments.filter(state__in=Payment.IN_FLIGHT), State.PAID, user)


@transaction.atomic
def mark_payment(payment: Payment, outcome: str, user: User, *, correcting: bool = False) -> None:
    """Mark one payment paid or failed.

    Reversing an earlier outcome, as when money comes back, needs `correcting`.
    """
    if outcome not in OUTCOMES:
        raise Refusal("invalid", "A payment is marked paid or failed.")
    payment.campaign.lock()
    payment.refresh_from_db(fields=["state"])
    if payment.state in OUTCOMES and payment.state != outcome and not correcting:
        raise Conflict("contradiction", f"{payment.reference} is already marked {payment.state}.")
    move(payment.batch, Payment.objects.filter(pk=payment.pk), outcome, user)
    payment.state = outcome


def move(batch: Batch, payments: QuerySet[Payment], state: str, user: User) -> int:
    """Move the payments that are not in this state to it, and return how many moved."""
    moving = list(payments.exclude(state=state).values_list("pk", "hundredths"))
    append(batch, moving, state, user)
    return len(moving)


def append(batch: Batch, payments: Sequence[tuple[int, int]], state: str, user: User) -> None:
    """Put payments, given as (id, hundredths), in a state, and append an entry for each.

    Call it in a transaction, under the campaign's lock.
    """
    if not payments:
        return
    now, ids = timezone.now(), [pk for pk, _ in payments]
    Entry.objects.bulk_create(
        Entry(payment_id=pk, state=state, user_id=user.pk, at=now) for pk in ids
    )
    Payment.objects.filter(pk__in=ids).update(state=state)
    if state == State.FAILED:
        _mark_details_failed(ids)
    elif state == State.PAID:
        details.forget_after_payment(ids)
    total = format_amount(as_decimal(sum(hundredths for _, hundredths in payments)), batch.currency)
    which = reference_of(ids[0]) if len(ids) == 1 else f"{len(ids)} payments"
    summary = f"Batch {batch.number}: {which} {state}, {total}."
    audit_log.record(batch.campaign, user, audit_log.Kind.PAYMENT, summary)


def _mark_details_failed(payment_ids: list[int]) -> None:
    """Mark as failed the details that these payments used, and the payees' copies of them.

    The money is owed again, but waits, unless the payee has given other details meanwhile.
    """
    used = Details.objects.filter(payments__in=payment_ids)
    same = used.filter(
        Q(speaker=OuterRef("speaker")) | Q(team=OuterRef("team")),
        **{field: OuterRef(field) for field in ("holder", "number", "provider")},
    )
    Details.objects.filter(Exists(same), keyed_hash__in=used.values("keyed_hash")).update(
        failed=True
    )
