"""Guards working payment details against whoever else holds the payee's phone or link.

A change that comes with the old number takes effect. Any other is only proposed, and holds the pay
until a coordinator accepts it or keeps the old details.
"""

from collections.abc import Collection

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from accounts.models import User
from collector.campaigns.models import Campaign, Speaker
from collector.core.refusals import Conflict
from collector.payouts import detail_formats, details, payees
from collector.payouts.detail_formats import BadDetails
from collector.payouts.models import Details
from collector.payouts.payees import Key, Payee


def give_own(
    payee: Payee,
    method: str,
    holder: str,
    number: str,
    provider: str = "",
    old_number: str = "",
    user: User | None = None,
) -> Details:
    """Take details from the payee's side, and return them as current or as proposed."""
    fields = detail_formats.clean(method, holder, number, provider, payee.campaign.currency)
    with transaction.atomic():
        details.lock_for_change(payee)
        old = details.current(payee)
        if old is None or old.failed:
            return details.set_details(payee, user=user, **fields)
        is_compared = old.tries < Details.MOST_TRIES
        # The new number is a try too: someone who only corrects the name repeats the old one.
        if is_compared and any(detail_formats.is_number_of(old, it) for it in (old_number, number)):
            return details.set_details(payee, user=user, **fields)
        repeated = Details.objects.filter(proposed=True, **payees.columns(payee), **fields).first()
        if is_compared and (old_number or not repeated):
            Details.objects.filter(pk=old.pk).update(tries=F("tries") + 1)
        if not (is_compared and old_number):
            return repeated or _propose(payee, fields, user)
    # Outside the transaction, so that the try stays counted.
    message = _("That is not the old number. Check it, or leave it empty to ask the organiser.")
    raise BadDetails("old_number", message)


def proposed_by_key(keys: Collection[Key]) -> dict[Key, Details]:
    rows = Details.objects.filter(payees.filter_by_keys(keys), proposed=True)
    return {payees.key_of_row(row): row for row in rows}


@transaction.atomic
def decide(campaign: Campaign, change: int, user: User, *, accept: bool) -> None:
    """Accept the proposed details with this id, or keep the old ones."""
    campaign.lock()
    new = Details.objects.filter(campaign=campaign, pk=change, proposed=True).first()
    if new is None:
        message = "Nothing was done: that change was decided, or another took its place."
        raise Conflict("not_waiting", message)
    payee = new.payee
    new.delete()
    if accept:
        details.set_details(payee, new.method, new.holder, new.number, new.provider, user)
    what = "Accepted the new" if accept else "Kept the old"
    payees.log(payee, user, f"{what} payment details of {payees.pseudonym(payee)}.")


def hold_if_displaced(speaker: Speaker) -> None:
    """Note that a speaker's own answer merged them, which sends their pay to other details.

    The pay then waits, unless the survivor has the same account. Call it after the merge.
    """
    speaker.refresh_from_db(fields=["merged_into"])
    merged = speaker.same_person().exclude(merged_into=None)
    Details.objects.filter(speaker__in=merged, current=True).update(displaced=True)


def _propose(payee: Payee, fields: dict[str, str], user: User | None) -> Details:
    Details.objects.filter(proposed=True, **payees.columns(payee)).delete()
    who = payees.pseudonym(payee)
    payees.log(payee, user, f"New payment details for {who} wait for a decision.")
    return details.create(payee, fields, current=False, proposed=True)
