"""Moves payments through approved, sent, and paid or failed. Each move appends an entry.

Until it is sent, a payment can be cancelled instead.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.core.refusals import Conflict, Refusal
from collector.payouts import details, payees
from collector.payouts.books import Books
from collector.payouts.models import Batch, Details, Entry, Payment, reference_of
from collector.payouts.money import as_decimal, format_amount

State = Payment.State
OUTCOMES = (State.PAID, State.FAILED)
BY_HAND = "A coordinator cancelled it."
NEVER_LEFT = "The bank never got it."


def entries_of(campaign: Campaign) -> QuerySet[Entry]:
    """Return the campaign's ledger, the newest entry first."""
    entries = Entry.objects.filter(payment__campaign=campaign).order_by("-pk")
    payments = Payment.objects.select_related("batch", *Payment.PAYEES)
    return entries.prefetch_related("user", Prefetch("payment", payments))


def payments_of(batch: Batch) -> QuerySet[Payment]:
    """Return a batch's payments, each with the `note` of its latest entry."""
    latest = Entry.objects.filter(payment=OuterRef("pk")).order_by("-pk").values("note")[:1]
    payments = batch.payments.select_related("details", *Payment.PAYEES).order_by("pk")
    return payments.annotate(note=Subquery(latest))


@transaction.atomic
def mark_batch_paid(batch: Batch, user: User) -> int:
    """Mark paid every sent payment of the batch that has no outcome yet, and return how many."""
    batch.campaign.lock()
    if batch.payments.filter(state=State.APPROVED).exists():
        raise _unsent(f"Batch {batch.number}")
    return move(batch, batch.payments.filter(state=State.SENT), State.PAID, user)


@transaction.atomic
def cancel_batch(batch: Batch, user: User) -> int:
    """Cancel every payment of the batch that is not sent yet, and return how many."""
    batch.campaign.lock()
    unsent = batch.payments.filter(state=State.APPROVED)
    if not unsent.exists() and batch.payments.exclude(state=State.CANCELLED).exists():
        raise Conflict("sent", f"Batch {batch.number} was downloaded, so the bank may have it.")
    return move(batch, unsent, State.CANCELLED, user, note=BY_HAND)


@transaction.atomic
def mark_payment(payment: Payment, outcome: str, user: User, *, correcting: bool = False) -> None:
    """Mark one payment paid, failed or cancelled.

    Reversing an earlier outcome, as when money comes back, needs `correcting`. So does cancelling a
    payment that was sent: that one fails, with no blame on its details, since it may yet arrive.
    """
    if outcome not in (*OUTCOMES, State.CANCELLED):
        raise Refusal("invalid", "A payment is marked paid, failed or cancelled.")
    payment.campaign.lock()
    payment.refresh_from_db(fields=["state"])
    was, row = payment.state, Payment.objects.filter(pk=payment.pk)
    if was == outcome:
        return
    if was == State.CANCELLED or (was in OUTCOMES and (outcome not in OUTCOMES or not correcting)):
        raise Conflict("contradiction", f"{payment.reference} is already marked {was}.")
    if outcome in OUTCOMES and was == State.APPROVED:
        raise _unsent(payment.reference)
    if outcome in OUTCOMES:
        move(payment.batch, row, outcome, user)
    elif was == State.APPROVED:
        move(payment.batch, row, outcome, user, note=BY_HAND)
    elif correcting:
        move(payment.batch, row, State.FAILED, user, note=NEVER_LEFT, blame_details=False)
    else:
        raise Conflict("sent", f"{payment.reference} was downloaded, so the bank may have it.")
    if was == State.FAILED:
        _arrived_after_all(payment, user)
    payment.refresh_from_db(fields=["state"])


def move(
    batch: Batch,
    payments: QuerySet[Payment],
    state: str,
    user: User,
    *,
    note: str = "",
    blame_details: bool = True,
) -> int:
    """Move the payments that are not in this state to it, and return how many moved.

    Money that failed is owed again. It waits for other details, if `blame_details`.
    """
    moving = list(payments.exclude(state=state).values_list("pk", "hundredths"))
    append(batch, moving, state, user, note)
    if moving and state == State.FAILED and blame_details:
        _details_of([pk for pk, _ in moving]).update(failed=True)
    return len(moving)


def append(
    batch: Batch, payments: Sequence[tuple[int, int]], state: str, user: User, note: str = ""
) -> None:
    """Put payments, given as (id, hundredths), in a state, and append an entry for each.

    Call it in a transaction, under the campaign's lock.
    """
    if not payments:
        return
    now, ids = timezone.now(), [pk for pk, _ in payments]
    Entry.objects.bulk_create(
        Entry(payment_id=pk, state=state, user_id=user.pk, at=now, note=note[:200]) for pk in ids
    )
    Payment.objects.filter(pk__in=ids).update(state=state)
    if state == State.PAID:
        details.forget_after_payment(ids)
    total = format_amount(as_decimal(sum(hundredths for _, hundredths in payments)), batch.currency)
    which = reference_of(ids[0]) if len(ids) == 1 else f"{len(ids)} payments"
    summary = f"Batch {batch.number}: {which} {state}, {total}. {note}".rstrip()
    audit_log.record(batch.campaign, user, audit_log.Kind.PAYMENT, summary)


def _unsent(what: str) -> Conflict:
    return Conflict(
        "not_sent",
        f"{what} has not been sent. Download the batch first, even to pay in cash: "
        "that checks that the money is still owed.",
    )


def _arrived_after_all(payment: Payment, user: User) -> None:
    """Trust the details of a payment that had seemed to fail, and cancel its unsent retries."""
    same_details = _details_of([payment.pk])
    later = Payment.objects.filter(details__in=same_details, pk__gt=payment.pk)
    if not later.filter(state=State.FAILED).exists():
        same_details.update(failed=False)
    payee = payment.payee
    unsent = Books(payment.campaign, payee).rows(Payment).filter(state=State.APPROVED)
    for retry in unsent.select_related("batch").order_by("-pk"):
        if Books(payment.campaign, payee).adjustment(payees.key_of(payee)):
            note = f"{payment.reference} arrived after all."
            append(retry.batch, [(retry.pk, retry.hundredths)], State.CANCELLED, user, note)
    details.forget_after_payment([payment.pk])


def _details_of(payment_ids: list[int]) -> QuerySet[Details]:
    """Return the details that these payments used, and the payees' copies of them."""
    used = Details.objects.filter(payments__in=payment_ids)
    same = used.filter(
        Q(speaker=OuterRef("speaker")) | Q(team=OuterRef("team")) | Q(staff=OuterRef("staff")),
        **{field: OuterRef(field) for field in ("holder", "number", "provider")},
    )
    return Details.objects.filter(Exists(same), keyed_hash__in=used.values("keyed_hash"))
