"""Earned pay stands, once, and not for speech that nobody could vouch for."""

from decimal import Decimal

import pytest

from collector.campaigns import capacity
from collector.core.refusals import Conflict
from collector.payouts import erasures, holds, ledger, payees, statements, team_progress
from collector.payouts.detail_formats import BadDetails
from collector.payouts.models import Details
from collector.privacy import withdrawal
from collector.privacy.deletion import delete_take
from collector.recordings import decisions
from collector.recordings.merges import merge, unmerge
from collector.recordings.models import ErasedTake
from tests.support.factories import make_team, measured
from tests.support.pay import (
    approve,
    confirmed,
    earnings,
    give_details,
    make_speaker,
    pay,
    send,
    waits_for,
)


def withdraw(speaker):
    withdrawal.withdraw(speaker, speaker.campaign.speakers.all())


def test_deleting_and_recording_again_is_paid_once(campaign, coordinator):
    speaker = make_speaker(campaign)
    delete_take(speaker.recordings.get())
    assert (earnings(speaker).owed, waits_for(speaker)) == (500, ["erased"])
    holds.allow(speaker, "erased", coordinator)
    pay(campaign, coordinator)
    measured(speaker, 300)
    assert (earnings(speaker).owed, earnings(speaker).adjustment) == (0, 0)
    measured(speaker, 60)
    assert earnings(speaker).owed == Decimal("10.10")


def test_deleting_one_take_does_not_shield_the_others_from_rejection(campaign, coordinator):
    speaker = make_speaker(campaign)
    cheat = speaker.recordings.get()
    delete_take(measured(speaker, 60))
    assert earnings(speaker).earned == Decimal("510.10")
    decisions.decide(campaign, [cheat], coordinator, "reject", "reading")
    assert earnings(speaker).earned == 0
    delete_take(cheat)
    assert earnings(speaker).earned == 0


def test_parted_speakers_keep_only_what_their_own_speech_earned(campaign):
    one, other = make_speaker(campaign, 60), make_speaker(campaign, 300)
    merge(other, one)
    delete_take(one.recordings.get())
    unmerge(other)
    assert (earnings(one).earned, earnings(other).earned) == (0, 500)


def test_details_stay_until_paid_and_rejoining_waits(campaign, coordinator):
    speaker = make_speaker(campaign, payable=False)
    give_details(speaker, "same@bank")
    withdraw(speaker)
    holds.allow(speaker, "erased", coordinator)
    batch = send(campaign, coordinator)
    assert Details.objects.get().number == "same@bank"
    ledger.mark_batch_paid(batch, coordinator)
    assert list(Details.objects.values_list("holder", "number")) == [("", "")]
    with pytest.raises(BadDetails, match="Nothing is owed"):
        give_details(speaker)

    again = make_speaker(campaign, payable=False)
    give_details(again, "same@bank")
    assert waits_for(again) == ["shared"]
    merge(speaker, again)
    assert earnings(again).owed == 0


def test_money_that_comes_back_can_be_sent_to_new_details(campaign, coordinator):
    speaker = make_speaker(campaign)
    payment = pay(campaign, coordinator).payments.get()
    withdraw(speaker)
    ledger.mark_payment(payment, "failed", coordinator, correcting=True)
    assert waits_for(speaker) == ["missing", "erased"]
    holds.allow(speaker, "erased", coordinator)
    give_details(speaker, "new@bank")
    assert pay(campaign, coordinator).payments.get().amount == 500


def test_the_volunteer_keeps_the_fee_and_loses_the_name(campaign):
    team = make_team(campaign)
    done, short = make_speaker(campaign, 300, team), make_speaker(campaign, 100, team)
    withdraw(done)
    withdraw(short)
    lines = statements.statement_of(team).lines
    assert [(line.label, line.amount) for line in lines] == [(done.pseudonym, 20)]
    members = team_progress.members_of(team, "link")
    assert [(it.name, it.state) for it in members] == [(done.pseudonym, "qualified")]
    counted = team_progress.with_counts(campaign.teams.all()).get()
    assert (counted.joined, counted.qualified) == (1, 1)
    assert list(capacity.place_holders(campaign)) == [done]
    assert not Details.objects.filter(speaker=short).exists()


@pytest.mark.parametrize("verdict", ["allow", "refuse"])
def test_erased_speech_waits_for_a_logged_decision(campaign, coordinator, client, verdict):
    team = make_team(campaign)
    give_details(team)
    speaker = make_speaker(campaign, team=team)
    withdraw(speaker)
    assert (waits_for(speaker), waits_for(team)) == (["erased"], ["fees"])
    client.force_login(coordinator)
    assert speaker.pseudonym in client.get("/console/trial/pay/waiting/erased/").text
    if verdict == "allow":
        holds.allow(speaker, "erased", coordinator)
        assert (earnings(speaker).owed, waits_for(speaker), waits_for(team)) == (500, [], [])
    else:
        confirmed(client, f"/console/trial/speakers/{speaker.pk}/act", {"action": "refuse"})
        assert (earnings(speaker).owed, earnings(team).owed) == (0, 0)
        assert not Details.objects.filter(speaker=speaker).exists()
    assert campaign.audit.latest("pk").user == coordinator


def test_allowing_covers_only_what_was_erased_by_then(campaign, coordinator):
    speaker = make_speaker(campaign)
    first, second = speaker.recordings.get(), measured(speaker, 60)
    delete_take(first)
    holds.allow(speaker, "erased", coordinator)
    delete_take(second)
    assert (earnings(speaker).owed, waits_for(speaker)) == (Decimal("510.10"), ["erased"])
    erasures.refuse_pay(speaker, coordinator)
    assert (earnings(speaker).owed, waits_for(speaker)) == (500, [])


def test_giving_up_drops_only_the_unpaid_money(campaign, coordinator, client):
    speaker = make_speaker(campaign)
    pay(campaign, coordinator)
    measured(speaker, 120)
    link = payees.pay_path(speaker)
    assert "Give up" not in client.get(link).text
    withdraw(speaker)
    assert "Give up" in client.get(link).text
    assert "Give up" not in client.post(link, {"action": "give-up"}, follow=True).text
    sums = earnings(speaker)
    assert (sums.earned, sums.owed, sums.adjustment) == (500, 0, 0)
    with pytest.raises(Conflict, match="no unpaid claim"):
        erasures.refuse_pay(speaker, coordinator)


def test_a_fee_that_waits_on_a_paid_speaker_can_be_allowed(campaign, coordinator, client):
    team = make_team(campaign)
    speaker = make_speaker(campaign, team=team)
    pay(campaign, coordinator)
    give_details(team)
    withdraw(speaker)
    assert waits_for(team) == ["fees"]
    client.force_login(coordinator)
    assert speaker.pseudonym in client.get("/console/trial/pay/waiting/erased/").text
    client.post("/console/trial/pay/waiting/erased/", {"speaker": speaker.uuid})
    assert waits_for(team) == []


def test_erasing_one_side_of_a_voice_match_does_not_free_the_other(campaign, coordinator):
    paid = make_speaker(campaign)
    pay(campaign, coordinator)
    twin = make_speaker(campaign)
    campaign.voice_matches.create(first=paid, second=twin, score=0.9, model="given")
    withdraw(paid)
    assert not campaign.voice_matches.exists()
    assert waits_for(twin) == ["lost-match"]
    holds.allow(twin, "lost-match", coordinator)
    assert waits_for(twin) == []


def test_erasing_a_held_copy_does_not_end_the_wait(campaign, coordinator):
    speaker = make_speaker(campaign)
    delete_take(measured(speaker, 20, holds="duplicate"))
    assert waits_for(speaker) == ["erased-copy"]
    holds.allow(speaker, "erased-copy", coordinator)
    assert waits_for(speaker) == []


def test_hashes_stay_while_any_claim_does_and_go_with_the_last(campaign, coordinator):
    team = make_team(campaign)
    give_details(team)
    speaker = make_speaker(campaign, team=team)
    delete_take(speaker.recordings.get())
    ErasedTake.objects.create(campaign=campaign, speaker=speaker)
    holds.allow(speaker, "erased", coordinator)
    delete_take(measured(speaker, 400))
    erasures.refuse_pay(speaker, coordinator)
    assert (earnings(speaker).owed, ErasedTake.objects.count()) == (500, 1)
    approve(campaign, coordinator)
    erasures.give_up_pay(speaker)
    assert (statements.statement_of(speaker).summary, ErasedTake.objects.count()) == ("", 0)
