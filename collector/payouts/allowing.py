"""A coordinator overrules a reason for waiting."""

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign, Speaker
from collector.checks.deep import doubting
from collector.payouts import erasures, payees, reasons
from collector.payouts.books import Books
from collector.payouts.models import Cover, Details, LostMatch
from collector.payouts.payees import Payee
from collector.refusals import Conflict, Refusal


@transaction.atomic
def allow(payee: Payee, reason_name: str, user: User) -> None:
    reason = reasons.REASONS.get(reason_name)
    if reason is None or not reason.allow:
        names = ", ".join(name for name, it in reasons.REASONS.items() if it.allow)
        raise Refusal("invalid", f"Only these reasons can be overruled: {names}.")
    payee.campaign.lock()
    books, who = Books(payee.campaign, payee), payees.pseudonym(payee)
    if payees.key_of(payee) not in reason.find(books):
        raise Conflict("not_waiting", f"{who} is not waiting for that reason any more.")
    details = books.rows(Details)
    if reason is reasons.SHARED:
        details.filter(current=True, **payees.columns(payee)).update(sharing_allowed=True)
    elif reason is reasons.FAILED:
        details.filter(**payees.columns(payee)).update(failed=False)
    elif reason is reasons.SPEECH:
        doubting.allow_speech(books.speakers)
    elif reason is reasons.DEEP:
        doubting.waive(books.speakers)
    elif reason is reasons.ERASED and isinstance(payee, Speaker):
        erasures.trust(payee)
    elif reason is reasons.LOST_MATCH:
        books.rows(LostMatch).delete()
    else:
        books.rows(Cover).update(allowed=True)
    speaker = payee if isinstance(payee, Speaker) else None
    summary = f"Allowed paying {who} in spite of: {reason.label.lower()}."
    audit.record(payee.campaign, user, audit.Kind.PAYMENT, summary, speaker)


@transaction.atomic
def stop_waiting_for_deep_checks(campaign: Campaign, user: User) -> None:
    campaign.lock()
    doubting.waive(campaign.speakers.all())
    summary = "Allowed paying everyone whose deep checks are unfinished."
    audit.record(campaign, user, audit.Kind.PAYMENT, summary)
