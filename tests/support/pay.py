"""Makes paid campaigns, and speakers who are owed."""

import csv
import io
from decimal import Decimal

from collector.listening import draws
from collector.payouts import bank_files, batches, details, ledger, statements
from collector.payouts.books import Books
from collector.payouts.holds import Waiting
from collector.payouts.payees import key_of
from tests.support.factories import measured

RATES = {
    "qualifying_pay": Decimal("500"),
    "extra_minute_pay": Decimal("10.10"),
    "extra_pay_cap": Decimal("25"),
    "volunteer_fee": Decimal("20"),
    "team_bonus": Decimal("1000"),
    "team_size": 3,
}


def set_rates(campaign, **changes):
    return campaign.terms.create(**RATES | changes)


def give_details(payee, number=None):
    number = number or f"sample{key_of(payee)}@bank"
    return details.set_details(payee, "upi", "Sample holder", number)


def make_speaker(campaign, voiced_s=300, team=None, payable=True, name="Sample speaker"):
    speaker = campaign.speakers.create(
        terms=campaign.current_terms(), team=team, name=name, language=campaign.first_language.code
    )
    if voiced_s:
        measured(speaker, voiced_s)
    if payable:
        give_details(speaker)
    speaker.refresh_from_db()
    return speaker


def approve(campaign, user):
    return batches.approve(campaign, batches.next_batch(campaign).digest, user)


def send(campaign, user):
    batch = approve(campaign, user)
    bank_file(batch, user)
    return batch


def pay(campaign, user):
    batch = send(campaign, user)
    ledger.mark_batch_paid(batch, user)
    return batch


def bank_file(batch, user):
    """Downloads a batch, and returns what it pays to each account."""
    content = bank_files.download(batch, "bank-csv", user).content.decode()
    return {row["account"]: Decimal(row["amount"]) for row in csv.DictReader(io.StringIO(content))}


def hear_everyone(campaign, user):
    while draw := draws.next_draw(draws.Listener(campaign, user)):
        draws.pass_speaker(draw, user)


def confirmed(client, path, form):
    """Posts an action on money, and confirms its effect."""
    shown = client.post(path, form)
    if shown.status_code != 200:
        return client.get(shown.url) if shown.status_code == 302 else shown
    return client.post(path, form | {"effect": shown.context["effect"].digest}, follow=True)


def earnings(payee):
    payee.refresh_from_db()
    return statements.earnings(Books(payee.campaign, payee), key_of(payee))


def waits_for(payee):
    """As the whole campaign's books have it, and the payee's own, which must agree."""
    payee.refresh_from_db()
    whole, own = (
        [reason.name for reason in Waiting(Books(payee.campaign, only)).reasons_of(key_of(payee))]
        for only in (None, payee)
    )
    assert whole == own
    return own


def move(speaker, team):
    speaker.team, speaker.team_is_borrowed = team, False
    speaker.save(update_fields=["team", "team_is_borrowed"])
