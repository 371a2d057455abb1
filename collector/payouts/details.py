"""Gives and corrects a payee's payment details.

Drops the payment details of those who have left, once no money needs them.
"""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Speaker
from collector.core.refusals import NotAllowed
from collector.payouts import detail_formats, payees
from collector.payouts.books import Books
from collector.payouts.models import Details, Payment
from collector.payouts.payees import Key, Payee

LEFT = Q(withdrawn_at__isnull=False) | Q(purged_at__isnull=False)


def is_settled(speaker: Speaker) -> bool:
    """Nothing is owed to this person, and nothing is on its way."""
    books = Books(speaker.campaign, speaker)
    in_flight = books.rows(Payment).filter(state__in=[Payment.State.APPROVED, Payment.State.SENT])
    return not books.owed and not in_flight.exists()


def forget_details(speaker: Speaker) -> None:
    """Under the campaign's lock. The keyed hash of an account that money was sent to stays."""
    details = Details.objects.filter(speaker__in=speaker.same_person().filter(LEFT))
    if details.exclude(number="").exists() and is_settled(speaker):
        details.filter(payments=None).delete()
        details.update(holder="", number="", provider="", current=False)


def left_with_details() -> QuerySet[Speaker]:
    readable = Details.objects.exclude(number="")
    return Speaker.objects.filter(LEFT, pk__in=readable.values("speaker"))


def after_paying(payment_ids: list[int]) -> None:
    paid = Payment.objects.filter(pk__in=payment_ids).values("speaker")
    for speaker in Speaker.objects.filter(LEFT, pk__in=paid).select_related("campaign"):
        forget_details(speaker)


def current(payee: Payee) -> Details | None:
    return Details.objects.filter(current=True, **payees.columns(payee)).first()


def current_by_key(keys: Collection[Key]) -> dict[Key, Details]:
    rows = Details.objects.filter(payees.among(keys), current=True)
    return {row.speaker_id or -(row.team_id or 0): row for row in rows}


def merged_away() -> NotAllowed:
    message = _("Your recordings are paid through another profile. Use that, or ask the organiser.")
    return NotAllowed("merged", message)


@transaction.atomic
def set_details(
    payee: Payee,
    method: str,
    holder: str,
    number: str,
    provider: str = "",
    user: User | None = None,
) -> Details:
    payees.refuse_if_imported(payee)
    campaign = payee.campaign
    fields = detail_formats.clean(method, holder, number, provider, campaign.currency)
    campaign.lock()
    speaker = payee if isinstance(payee, Speaker) else None
    if speaker and Speaker.objects.filter(pk=speaker.pk, merged_into__isnull=False).exists():
        raise merged_away()
    if speaker and speaker.withdrawn_at and is_settled(speaker):
        raise detail_formats.BadDetails("number", _("Nothing is owed, so no details are needed."))
    own = Details.objects.filter(**payees.columns(payee))
    if own.filter(failed=True, **fields).exists():
        message = _("A payment to these details failed. Correct them, or ask the organiser.")
        raise detail_formats.BadDetails("number", message)
    if unchanged := own.filter(current=True, **fields).first():
        return unchanged

    keyed_hash = detail_formats.keyed_hash(method, fields["number"], fields["provider"])
    allowed = own.filter(current=True, keyed_hash=keyed_hash, sharing_allowed=True).exists()
    own.filter(payments=None).delete()  # Only what money was sent to is worth keeping.
    own.update(current=False)
    summary = f"New payment details for {payees.pseudonym(payee)}."
    audit_log.record(campaign, user, audit_log.Kind.PAYMENT, summary, speaker)
    return Details.objects.create(
        campaign=campaign,
        keyed_hash=keyed_hash,
        sharing_allowed=allowed,
        **payees.columns(payee),
        **fields,
    )
