"""Lets a coordinator pay someone in spite of a reason for waiting, and logs it."""

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.checks import scheduling
from collector.core.refusals import Conflict, Refusal
from collector.payouts import payees
from collector.payouts.books import Books
from collector.payouts.holds.reasons import REASONS
from collector.payouts.payees import Payee


@transaction.atomic
def allow(payee: Payee, reason_name: str, user: User) -> None:
    """Overrule one reason why this payee waits, and log it."""
    reason = REASONS.get(reason_name)
    if reason is None or reason.override is None:
        names = ", ".join(name for name, it in REASONS.items() if it.override)
        raise Refusal("invalid", f"Only these reasons can be overruled: {names}.")
    payee.campaign.lock()
    books, who = Books(payee.campaign, payee), payees.pseudonym(payee)
    if payees.key_of(payee) not in reason.applies_to(books):
        raise Conflict("not_waiting", f"{who} is not waiting for that reason any more.")
    reason.override.apply(books, payee)
    payees.log(payee, user, f"Allowed paying {who} in spite of: {reason.label.lower()}.")


@transaction.atomic
def waive_deep_checks(campaign: Campaign, user: User) -> None:
    """Let every speaker be paid before their deep checks finish, until their next take."""
    campaign.lock()
    scheduling.waive_deep_checks(campaign.speakers.all())
    summary = "Allowed paying everyone whose deep checks are unfinished."
    audit_log.record(campaign, user, audit_log.Kind.PAYMENT, summary)
