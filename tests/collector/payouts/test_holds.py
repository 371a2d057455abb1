from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from collector.checks import scheduling
from collector.core.refusals import Refusal
from collector.jobs.models import Job
from collector.payouts import batches, closing, details, holds, ledger, statements
from collector.recordings.merges import merge
from tests.support.factories import make_team, measured
from tests.support.pay import (
    earnings,
    give_details,
    make_speaker,
    pay,
    send,
    set_rates,
    waits_for,
)


def close(campaign):
    campaign.state = "closed"
    campaign.save()


def test_pausing_any_of_a_persons_speakers_makes_them_wait(campaign):
    survivor, speaker = make_speaker(campaign), make_speaker(campaign, 5)
    merge(speaker, survivor)
    campaign.speakers.filter(pk=speaker.pk).update(paused_at=timezone.now())
    assert (waits_for(survivor), batches.next_batch(campaign).lines) == (["paused"], [])


def test_an_unchecked_take_holds_all_who_sent_later_unless_its_check_is_stuck(campaign):
    before, sender = make_speaker(campaign), make_speaker(campaign)
    # By the clock, it came after everything.
    tomorrow = timezone.now() + timedelta(days=1)
    take = sender.recordings.create(
        campaign=campaign, sha256="0" * 64, size=1, received_at=tomorrow
    )
    scheduling.request_fast_check(take)
    everyone = (before, sender, make_speaker(campaign))
    assert [waits_for(it) for it in everyone] == [[], ["unchecked"], ["unchecked"]]
    Job.objects.update(error="Its file is missing.")
    assert [waits_for(it) for it in everyone] == [[], ["unchecked"], []]


def test_shared_details_wait_until_each_is_allowed(campaign, coordinator):
    one, other = make_speaker(campaign), make_speaker(campaign)
    give_details(one, "9000000001@bank")
    details.set_details(other, "mobile", "Sample holder", "+91 90000 00001", "Wallet")
    assert waits_for(one) == waits_for(other) == ["shared"]
    holds.allow(one, "shared", coordinator)
    assert list(batches.next_batch(campaign).amounts) == [one.pk]
    give_details(one, f"sample{make_speaker(campaign).pk}@bank")
    assert waits_for(one) == ["shared"]


def test_an_account_that_was_paid_stays_known_after_it_is_replaced(campaign, coordinator):
    first = make_speaker(campaign)
    pay(campaign, coordinator)
    give_details(first, "another@bank")
    second = make_speaker(campaign)
    give_details(second, f"SAMPLE{first.pk}@bank")
    assert waits_for(second) == ["shared"]
    merge(first, second)
    assert waits_for(second) == []


def test_a_failed_payment_is_owed_once_more_after_the_details_are_put_right(campaign, coordinator):
    speaker = make_speaker(campaign)
    payment = send(campaign, coordinator).payments.get()
    for _ in range(2):
        ledger.mark_payment(payment, "failed", coordinator)
    assert (earnings(speaker).owed, waits_for(speaker)) == (500, ["failed"])
    with pytest.raises(Refusal, match="these details failed"):
        give_details(speaker)
    give_details(speaker, "right@bank")
    pay(campaign, coordinator)
    assert (earnings(speaker).paid, earnings(speaker).owed) == (500, 0)


def test_a_coordinator_can_try_failed_details_again_but_not_overrule_a_pause(campaign, coordinator):
    speaker = make_speaker(campaign)
    ledger.mark_payment(send(campaign, coordinator).payments.get(), "failed", coordinator)
    holds.allow(speaker, "failed", coordinator)
    assert batches.next_batch(campaign).total == 500
    with pytest.raises(Refusal, match="Only these reasons"):
        holds.allow(speaker, "paused", coordinator)


def test_details_corrected_before_the_failure_is_known_are_used(campaign, coordinator):
    speaker = make_speaker(campaign)
    payment = send(campaign, coordinator).payments.get()
    give_details(speaker, "right@bank")
    ledger.mark_payment(payment, "failed", coordinator)
    assert batches.next_batch(campaign).total == 500


def test_waiting_for_the_team_ends_when_it_is_full_or_on_settling(campaign, coordinator):
    set_rates(campaign, waits_for_team=True)
    full, short = make_team(campaign, "North"), make_team(campaign, "South")
    alone, stranded, first = (make_speaker(campaign, team=team) for team in (None, short, full))
    assert [waits_for(it) for it in (alone, stranded, first)] == [[], ["team"], ["team"]]
    for _ in range(2):
        make_speaker(campaign, team=full)
    assert waits_for(first) == []
    close(campaign)
    assert closing.settle_short_teams(campaign, coordinator).settled == 1
    assert (waits_for(stranded), earnings(stranded).owed) == ([], 500)


def test_settling_pro_rata_happens_once_and_counts_toward_qualifying(campaign, coordinator):
    near, far = make_speaker(campaign, 200), make_speaker(campaign, 30)
    with pytest.raises(Refusal, match="Close the campaign"):
        closing.settle_short(campaign, coordinator)
    close(campaign)
    assert [closing.settle_short(campaign, coordinator, least_s=60).settled for _ in "12"] == [1, 0]
    assert (earnings(near).owed, earnings(far).owed) == (Decimal("333.33"), 0)
    assert statements.statement_of(near).lines[-1].amount == Decimal("333.33")
    pay(campaign, coordinator)
    measured(near, 100)
    assert earnings(near).owed == Decimal("166.67")


def test_a_settled_sum_has_a_limit_and_can_be_corrected(campaign, coordinator):
    speaker = make_speaker(campaign, 100)
    close(campaign)
    with pytest.raises(Refusal, match="₹500"):
        closing.settle_short(campaign, coordinator, Decimal(5000))
    closing.settle_short(campaign, coordinator, Decimal(400))
    closing.settle_one(speaker, Decimal(40), coordinator)
    assert earnings(speaker).owed == 40
