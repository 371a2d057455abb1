"""A batch is checked again as it leaves."""

from decimal import Decimal

import pytest

from collector.core.refusals import Conflict
from collector.payouts import batches, holds, ledger, statements
from collector.privacy.deletion import delete_take
from collector.recordings import decisions, speaker_actions
from collector.recordings.merges import merge, unmerge
from tests.support.factories import make_team, measured
from tests.support.pay import (
    approve,
    bank_file,
    earnings,
    give_details,
    make_speaker,
    move,
    send,
    waits_for,
)

BATCH = "/console/trial/pay/batches/1/"


def account(payee):
    return f"sample{payee.pk if hasattr(payee, 'uuid') else -payee.pk}@bank"


def reject(take, user):
    decisions.decide(take.campaign, [take], user, "reject", "reading")


def match(speaker, _user):
    twin = make_speaker(speaker.campaign, 10)
    speaker.campaign.voice_matches.create(first=speaker, second=twin, score=0.9)


CHANGES = {
    "Nothing is owed now": lambda it, user: speaker_actions.pause_and_reject(it, "reading", user),
    "Waiting: paused": lambda it, user: speaker_actions.set_paused(it, True, user),
    "merged into S": lambda it, _: merge(it, make_speaker(it.campaign, 10)),
    "Waiting: voice matches": match,
    "details have changed": lambda it, _: give_details(it, "another@bank"),
    "Waiting: erased their speech": lambda it, _: delete_take(it.recordings.get()),
}


@pytest.mark.parametrize("why", CHANGES)
def test_what_changed_drops_out_and_the_page_says_why(campaign, coordinator, console, why):
    changed, other = make_speaker(campaign), make_speaker(campaign)
    batch = approve(campaign, coordinator)
    CHANGES[why](changed, coordinator)
    assert why in console.get(BATCH).text
    assert bank_file(batch, coordinator) == {account(other): 500}
    assert why in console.get(BATCH).text
    assert earnings(other).in_flight == statements.money_owed(campaign).in_flight == 500


def test_corrected_details_are_paid_in_the_next_batch(campaign, coordinator):
    speaker = make_speaker(campaign)
    batch = approve(campaign, coordinator)
    give_details(speaker, "another@bank")
    with pytest.raises(Conflict, match="Nothing is left"):
        bank_file(batch, coordinator)
    assert bank_file(approve(campaign, coordinator), coordinator) == {"another@bank": 500}


def test_a_change_that_is_undone_in_time_changes_nothing(campaign, coordinator):
    one, other = make_speaker(campaign), make_speaker(campaign)
    batch = approve(campaign, coordinator)
    merge(one, other)
    unmerge(one)
    give_details(other, "another@bank")
    give_details(other)
    assert bank_file(batch, coordinator) == {account(one): 500, account(other): 500}


def test_a_payment_shrinks_and_never_grows(campaign, coordinator):
    shrinks, grows = make_speaker(campaign), make_speaker(campaign)
    extra = measured(shrinks, 60)
    batch = approve(campaign, coordinator)
    reject(extra, coordinator)
    measured(grows, 60)
    for _ in range(2):
        assert bank_file(batch, coordinator) == {account(shrinks): 500, account(grows): 500}
    assert (earnings(shrinks).owed, earnings(shrinks).adjustment) == (0, 0)
    assert earnings(grows).owed == Decimal("10.10")


def test_a_fee_shrinks_to_those_approved_and_still_trusted(campaign, coordinator):
    north, south = make_team(campaign), make_team(campaign, "South")
    give_details(north)
    paused, *_ = (make_speaker(campaign, team=north, payable=False) for _ in range(3))
    batch = approve(campaign, coordinator)
    speaker_actions.set_paused(paused, True, coordinator)
    make_speaker(campaign, team=north, payable=False)
    assert bank_file(batch, coordinator) == {account(north): 40}
    move(paused, south)
    assert (earnings(north).owed, earnings(south).owed) == (1020, 20)


def test_speech_merged_in_after_approval_is_not_paid_again_unasked(campaign, coordinator):
    survivor = make_speaker(campaign)
    batch, other = approve(campaign, coordinator), make_speaker(campaign)
    reject(survivor.recordings.get(), coordinator)
    merge(other, survivor)
    assert bank_file(batch, coordinator) == {account(survivor): 500}
    unmerge(other)
    assert waits_for(other) == ["unmerged"]


def test_a_second_file_waits_until_each_changed_payment_has_an_outcome(campaign, coordinator):
    paused, busy = make_speaker(campaign), make_speaker(campaign)
    batch = approve(campaign, coordinator)
    bank_file(batch, coordinator)
    campaign.recordings.create(speaker=busy, sha256="0" * 64, size=1)
    speaker_actions.set_paused(paused, True, coordinator)
    payment = batch.payments.get(speaker=paused)
    with pytest.raises(Conflict, match=f"{payment.reference}: Waiting: paused"):
        bank_file(batch, coordinator)
    with pytest.raises(Conflict, match="the bank may have it"):
        ledger.mark_payment(payment, "cancelled", coordinator)
    ledger.mark_payment(payment, "cancelled", coordinator, correcting=True)
    assert bank_file(batch, coordinator) == {account(busy): 500}
    assert waits_for(paused) == ["paused"]


def test_a_page_from_before_the_download_gets_the_warning(campaign, coordinator, console):
    make_speaker(campaign)
    approve(campaign, coordinator)
    assert console.post(f"{BATCH}download/").status_code == 200
    assert "it pays twice" in console.post(f"{BATCH}download/", follow=True).text
    assert console.post(f"{BATCH}download/", {"again": ""}).status_code == 200


def test_what_is_unsent_can_be_cancelled_and_stays_owed(campaign, coordinator, console):
    for _ in range(3):
        make_speaker(campaign)
    first = approve(campaign, coordinator).payments.first()
    console.post(f"/console/trial/pay/payments/{first.pk}/", {"outcome": "cancelled"})
    assert batches.next_batch(campaign).total == 500
    for _ in range(2):
        assert "Cancelled." in console.post(f"{BATCH}cancel/", follow=True).text
    with pytest.raises(Conflict, match="already marked cancelled"):
        ledger.mark_payment(first, "paid", coordinator, correcting=True)
    second = approve(campaign, coordinator)
    assert sum(bank_file(second, coordinator).values()) == 1500
    refused = console.post("/api/v1/campaigns/trial/pay/batches/2/cancellation")
    assert (refused.status_code, refused.json()["code"]) == (409, "sent")


@pytest.mark.parametrize("retry_was_sent", [False, True])
def test_a_payment_that_did_arrive_withdraws_its_retry(
    campaign, coordinator, console, retry_was_sent
):
    speaker = make_speaker(campaign)
    first = approve(campaign, coordinator)
    bank_file(first, coordinator)
    ledger.mark_payment(first.payments.get(), "failed", coordinator)
    holds.allow(speaker, "failed", coordinator)
    retry = approve(campaign, coordinator)
    if retry_was_sent:
        bank_file(retry, coordinator)
    ledger.mark_payment(first.payments.get(), "paid", coordinator, correcting=True)
    assert retry.payments.get().state == ("sent" if retry_was_sent else "cancelled")
    assert ("₹500 was overpaid" in console.get("/console/trial/").text) == retry_was_sent
    assert (speaker.pseudonym in console.get("/console/trial/pay/overpaid/").text) == retry_was_sent
    with pytest.raises(Conflict):
        bank_file(retry, coordinator)


def test_details_work_again_once_their_payment_did_arrive(campaign, coordinator):
    speaker = make_speaker(campaign)
    payment = send(campaign, coordinator).payments.get()
    ledger.mark_payment(payment, "failed", coordinator)
    ledger.mark_payment(payment, "paid", coordinator, correcting=True)
    measured(speaker, 60)
    assert (earnings(speaker).has_details, waits_for(speaker)) == (True, [])
