"""Stores a payee's payment details, and erases them once the payee has left and is paid."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from collector.campaigns.models import Campaign, Role, Speaker
from collector.core.refusals import NotAllowed
from collector.payouts import detail_formats, payees
from collector.payouts.books import Books
from collector.payouts.models import Details, Payment, StaffMember, Work
from collector.payouts.payees import Key, Payee

HAS_LEFT = Q(withdrawn_at__isnull=False) | Q(purged_at__isnull=False)


def current(payee: Payee) -> Details | None:
    return Details.objects.filter(current=True, **payees.columns(payee)).first()


def current_by_key(keys: Collection[Key]) -> dict[Key, Details]:
    rows = Details.objects.filter(payees.filter_by_keys(keys), current=True)
    return {payees.key_of_row(row): row for row in rows}


@transaction.atomic
def set_details(
    payee: Payee,
    method: str,
    holder: str,
    number: str,
    provider: str = "",
    user: User | None = None,
) -> Details:
    """Check the details and make them the payee's current ones, in place of any proposed.

    This is a coordinator's way. What comes from the payee's side goes through `detail_changes`.
    """
    fields = detail_formats.clean(method, holder, number, provider, payee.campaign.currency)
    lock_for_change(payee)
    own = Details.objects.filter(**payees.columns(payee))
    own.filter(proposed=True).delete()
    if own.filter(failed=True, **fields).exists():
        message = _("A payment to these details failed. Correct them, or ask the organiser.")
        raise detail_formats.BadDetails("number", message)
    if unchanged := own.filter(current=True, **fields).first():
        return unchanged

    keyed_hash = detail_formats.keyed_hash(method, fields["number"], fields["provider"])
    allowed = own.filter(current=True, keyed_hash=keyed_hash, sharing_allowed=True).exists()
    own.filter(payments=None).delete()  # Only what money was sent to is worth keeping.
    own.update(current=False)
    # Each now knows the other's number, or could learn from the hold that they guessed it.
    others = Details.objects.filter(campaign=payee.campaign, keyed_hash=keyed_hash, current=True)
    tries = Details.MOST_TRIES if others.update(tries=Details.MOST_TRIES) else 0
    payees.log(payee, user, f"New payment details for {payees.pseudonym(payee)}.")
    return create(payee, fields, sharing_allowed=allowed, tries=tries)


def lock_for_change(payee: Payee) -> None:
    """Take the campaign's lock, and refuse a payee who has no use for details."""
    payees.refuse_if_imported(payee)
    payee.campaign.lock()
    if not isinstance(payee, Speaker):
        return
    if Speaker.objects.filter(pk=payee.pk, merged_into__isnull=False).exists():
        raise merged_refusal()
    if payee.withdrawn_at and is_settled(payee):
        raise detail_formats.BadDetails("number", _("Nothing is owed, so no details are needed."))


def create(payee: Payee, fields: dict[str, str], **standing: int) -> Details:
    keyed_hash = detail_formats.keyed_hash(fields["method"], fields["number"], fields["provider"])
    return Details.objects.create(
        campaign=payee.campaign,
        keyed_hash=keyed_hash,
        **payees.columns(payee),
        **fields,
        **standing,
    )


def merged_refusal() -> NotAllowed:
    """Return the refusal for a speaker whose pay goes to the speaker they were merged into."""
    message = _("Your recordings are paid through another profile. Use that, or ask the organiser.")
    return NotAllowed("merged", message)


def is_settled(payee: Payee) -> bool:
    """Return whether nothing is owed to this person and no payment is in flight."""
    books = Books(payee.campaign, payee)
    in_flight = books.rows(Payment).filter(state__in=Payment.IN_FLIGHT)
    return not books.owed and not in_flight.exists()


def forget_details(speaker: Speaker) -> None:
    """Erase the details of a person who has withdrawn or been purged, if they are settled.

    The keyed hash of an account that money was sent to stays. Call it under the campaign's lock.
    """
    details = Details.objects.filter(speaker__in=speaker.same_person().filter(HAS_LEFT))
    if details.exclude(number="").exists() and is_settled(speaker):
        _erase(details)


@transaction.atomic
def forget_staff_details(campaign: Campaign, given_before: datetime) -> None:
    """Erase the details of staff to whom nothing is or may become due, once they have been removed.

    In a closed campaign, so too for those who stay, if they gave them before this time.
    """
    campaign.lock()
    readable = Details.objects.filter(campaign=campaign, staff__gt=0).exclude(number="")
    reviewers = campaign.roles.filter(kind=Role.Kind.REVIEWER).values("user")
    due = ~Q(staff__user__in=reviewers)
    due |= Q(campaign__state=Campaign.State.CLOSED, given_at__lt=given_before, current=True)
    for staff in StaffMember.objects.filter(pk__in=readable.filter(due).values("staff")):
        may_earn = staff.tallies.filter(state=Work.State.SUBMITTED, hundredths__gt=0).exists()
        if not may_earn and is_settled(staff):
            _erase(Details.objects.filter(staff=staff))


def forget_after_payment(payment_ids: list[int]) -> None:
    """Erase the details of those who have left and whom these payments settle."""
    paid = Payment.objects.filter(pk__in=payment_ids).values("speaker")
    for speaker in Speaker.objects.filter(HAS_LEFT, pk__in=paid).select_related("campaign"):
        forget_details(speaker)


def left_with_details() -> QuerySet[Speaker]:
    """Return the speakers who have left and whose details are not yet erased."""
    readable = Details.objects.exclude(number="")
    return Speaker.objects.filter(HAS_LEFT, pk__in=readable.values("speaker"))


def _erase(details: QuerySet[Details]) -> None:
    details.filter(payments=None).delete()
    details.update(holder="", number="", provider="", current=False)
