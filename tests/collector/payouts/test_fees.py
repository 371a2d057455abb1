import pytest
from django.utils import timezone

from collector.payouts import batches, ledger, statements
from collector.recordings.merges import merge, unmerge
from tests.support.factories import make_team
from tests.support.pay import (
    approve,
    earnings,
    give_details,
    make_speaker,
    move,
    pay,
    send,
    waits_for,
)


@pytest.fixture
def teams(campaign):
    teams = make_team(campaign, "North"), make_team(campaign, "South")
    for team in teams:
        give_details(team)
    return teams


def earned(teams):
    return [statements.earnings_of(team).earned for team in teams]


def test_a_fee_for_each_qualified_speaker_and_one_bonus(campaign, teams):
    for voiced_s in (300, 300, 299):
        make_speaker(campaign, voiced_s, teams[0])
    assert earned(teams) == [40, 0]
    for _ in range(4):
        make_speaker(campaign, team=teams[0])
    assert [line.amount for line in statements.statement_of(teams[0]).lines] == [20] * 6 + [1000]


def test_a_fee_follows_a_move_until_it_is_approved(campaign, coordinator, teams):
    speaker = make_speaker(campaign, team=teams[0])
    move(speaker, teams[1])
    assert earned(teams) == [0, 20]
    approve(campaign, coordinator)
    move(speaker, teams[0])
    assert earned(teams) == [0, 20]


def test_the_same_speakers_do_not_fill_two_teams(campaign, coordinator, teams):
    speakers = [make_speaker(campaign, team=teams[0]) for _ in range(3)]
    pay(campaign, coordinator)
    for speaker in speakers:
        move(speaker, teams[1])
    make_speaker(campaign, team=teams[1])
    assert earned(teams) == [1060, 20]


def test_a_failed_fee_is_still_that_volunteers(campaign, coordinator, teams):
    speaker = make_speaker(campaign, team=teams[0])
    ledger.mark_payment(
        send(campaign, coordinator).payments.get(team=teams[0]), "failed", coordinator
    )
    move(speaker, teams[1])
    assert [earnings(team).owed for team in teams] == [20, 0]


def test_one_person_in_two_teams_earns_the_first_fee_only(campaign, coordinator, teams):
    first = make_speaker(campaign, team=teams[0])
    pay(campaign, coordinator)
    second = make_speaker(campaign, team=teams[1])
    pay(campaign, coordinator)
    merge(first, second)
    assert (earned(teams), earnings(teams[1]).adjustment) == ([20, 0], 20)
    unmerge(first)
    assert earned(teams) == [20, 20]


@pytest.mark.parametrize(("survivors_s", "expected"), [(10, [20, 0]), (300, [20, 20])])
def test_an_unmerge_earns_a_second_fee_only_if_both_qualify(
    campaign, coordinator, teams, survivors_s, expected
):
    survivor = make_speaker(campaign, survivors_s, teams[0])
    speaker = make_speaker(campaign, team=teams[1])
    merge(speaker, survivor)
    pay(campaign, coordinator)
    unmerge(speaker)
    assert earned(teams) == expected


def test_the_fee_for_a_paused_speaker_waits_and_the_rest_is_paid(campaign, coordinator, teams):
    speakers = [make_speaker(campaign, team=teams[0]) for _ in range(3)]
    campaign.speakers.filter(pk=speakers[0].pk).update(paused_at=timezone.now())
    assert pay(campaign, coordinator).payments.get(team=teams[0]).amount == 40
    assert waits_for(teams[0]) == ["fees"]
    campaign.speakers.update(paused_at=None)
    assert batches.next_batch(campaign).amounts[-teams[0].pk] == 102_000
