"""Drops the payment details of those who have left, once no money needs them."""

from django.db.models import Q, QuerySet

from collector.campaigns.models import Speaker
from collector.payouts.books import Books
from collector.payouts.models import Details, Payment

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
