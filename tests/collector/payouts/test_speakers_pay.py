import re
from decimal import Decimal

import pytest

from collector.payouts import batches, holds, payees, statements
from collector.recordings import decisions
from collector.recordings.merges import merge, unmerge
from tests.support.factories import make_team, measured
from tests.support.pay import (
    approve,
    earnings,
    give_details,
    make_speaker,
    pay,
    set_rates,
    waits_for,
)


@pytest.mark.parametrize(
    ("voiced_s", "earned"),
    [
        (299.999, "0"),
        (300, "500"),
        (359.999, "500"),
        (360, "510.10"),
        (420, "520.20"),
        (900, "525"),
    ],
)
def test_whole_extra_minutes_are_paid_up_to_the_cap(campaign, voiced_s, earned):
    assert statements.earnings_of(make_speaker(campaign, voiced_s)).earned == Decimal(earned)


def test_speakers_keep_the_rates_that_they_joined_under(campaign):
    early = make_speaker(campaign)
    set_rates(campaign, qualifying_pay=0, extra_minute_pay=0)
    assert (earnings(early).owed, earnings(make_speaker(campaign)).owed) == (500, 0)


def test_the_totals_follow_the_money(campaign, coordinator):
    make_speaker(campaign, 360)
    pay(campaign, coordinator)
    make_speaker(campaign)
    approve(campaign, coordinator)
    make_speaker(campaign, 420, payable=False)
    expected = statements.MoneyOwed(Decimal("520.20"), Decimal(500), Decimal("510.10"), 0, 0, 0, 1)
    assert statements.money_owed(campaign) == expected


def test_the_statement_adds_up_recording_by_recording(campaign):
    speaker = make_speaker(campaign, 200)
    measured(speaker, 90, holds="late")
    measured(speaker, 110)
    measured(speaker, 55)
    lines = statements.statement_of(speaker).lines
    assert [line.credited_ms for line in lines] == [200_000, 0, 110_000, 55_000]
    assert [line.amount for line in lines] == [0, 0, 500, Decimal("10.10")]


def test_losing_paid_speech_is_an_adjustment_and_never_a_debt(campaign, coordinator):
    speaker = make_speaker(campaign)
    pay(campaign, coordinator)
    decisions.decide(campaign, [speaker.recordings.get()], coordinator, "reject", "reading")
    after = earnings(speaker)
    assert (after.earned, after.paid, after.adjustment, after.owed) == (0, 500, 500, 0)
    measured(speaker, 360)
    assert (earnings(speaker).adjustment, earnings(speaker).owed) == (0, Decimal("10.10"))


def test_one_persons_adjustment_takes_nothing_from_another(campaign, coordinator):
    speaker = make_speaker(campaign)
    pay(campaign, coordinator)
    decisions.decide(campaign, [speaker.recordings.get()], coordinator, "reject", "reading")
    make_speaker(campaign)
    assert statements.money_owed(campaign).owed == 500


def test_two_who_were_both_paid_are_owed_nothing_merged_or_parted(campaign, coordinator):
    one, other = make_speaker(campaign), make_speaker(campaign)
    pay(campaign, coordinator)
    merge(other, one)
    assert (earnings(one).paid, earnings(one).adjustment, earnings(one).owed) == (1000, 475, 0)
    unmerge(other)
    assert {(earnings(it).adjustment, earnings(it).owed) for it in (one, other)} == {(0, 0)}


def test_speech_paid_for_under_a_merge_is_not_paid_again_unasked(campaign, coordinator):
    survivor, speaker = make_speaker(campaign, 10), make_speaker(campaign)
    merge(speaker, survivor)
    pay(campaign, coordinator)
    unmerge(speaker)
    assert waits_for(speaker) == ["unmerged"]
    assert batches.next_batch(campaign).total == 0
    holds.allow(speaker, "unmerged", coordinator)
    assert batches.next_batch(campaign).amounts == {speaker.pk: 50_000}


def test_undoing_a_wrong_merge_pays_the_second_person(campaign, coordinator):
    survivor, speaker = make_speaker(campaign, 600), make_speaker(campaign)
    merge(speaker, survivor)
    pay(campaign, coordinator)
    unmerge(speaker)
    assert batches.next_batch(campaign).amounts == {speaker.pk: 50_000}


def test_a_merged_speakers_details_are_not_the_survivors(campaign):
    survivor = make_speaker(campaign, payable=False)
    merge(make_speaker(campaign, 10), survivor)
    assert waits_for(survivor) == ["missing"]


def test_a_statement_adds_up_as_shown_and_gives_its_rates(campaign, client):
    speaker = make_speaker(campaign, 3.7)
    for voiced_s in (6.6, 5.9):
        measured(speaker, voiced_s)
    page = client.get(payees.pay_path(speaker)).text
    assert re.findall(r">(0:\d\d)<", page) == ["0:03", "0:07", "0:06", "0:16"]
    assert "Finishing takes 5:00 of speech. You get ₹500 for finishing." in page


def test_the_summary_says_what_is_owed_or_paid(campaign, coordinator):
    speaker = make_speaker(campaign, payable=False)
    assert statements.statement_of(speaker).summary.startswith("You are owed ₹500. Give your")
    give_details(speaker)
    pay(campaign, coordinator)
    assert statements.statement_of(speaker).summary == "You have been paid ₹500."


def test_the_part_of_a_fee_that_waits_has_a_reason(campaign, coordinator):
    team = make_team(campaign)
    give_details(team)
    make_speaker(campaign, team=team)
    measured(make_speaker(campaign, team=team), 5, holds="duplicate")
    statement = statements.statement_of(team)
    assert [line.note for line in statement.lines] == ["", "Waits for a check"]
    assert "once their recordings have been checked" in statement.waiting[0]
    assert batches.next_batch(campaign).amounts[-team.pk] == 2000
