"""Nobody is paid unheard."""

from decimal import Decimal

import pytest
from django.test import Client

from collector.campaigns.configuration import create_campaign
from collector.checks import scheduling
from collector.core.refusals import Conflict, NotAllowed
from collector.listening import draws
from collector.payouts import batches, closing, holds
from collector.payouts.books import Books
from collector.privacy import withdrawal
from collector.privacy.deletion import delete_take
from collector.recordings.decisions import decide
from collector.recordings.merges import merge, unmerge
from tests.support.factories import App, make_campaign, make_staff, make_team, measured
from tests.support.pay import (
    approve,
    bank_file,
    confirmed,
    earnings,
    give_details,
    hear_everyone,
    make_speaker,
    move,
    pay,
    set_rates,
    waits_for,
)

LISTEN = "/console/trial/review/listen/"


@pytest.fixture
def campaign(db):
    campaign = make_campaign(size=1, listen_percent=100)
    set_rates(campaign, extra_pay_cap=Decimal(100))
    return campaign


@pytest.fixture
def reviewer(campaign, client):
    client.force_login(user := make_staff(campaign, "reviewer"))
    return user


def next_for(campaign, user):
    return draws.next_draw(draws.Listener(campaign, user))


def test_a_new_campaign_hears_everyone(db):
    assert create_campaign("new", "New", {"text": ""}).listen_percent == 100


def test_the_speaker_and_the_fee_wait_until_a_pass_and_again_after_its_undo(
    campaign, reviewer, client
):
    team = make_team(campaign)
    give_details(team)
    speaker, desk = make_speaker(campaign, team=team, name="Private name"), Client()
    make_speaker(campaign, 100)
    desk.force_login(make_staff(campaign, "coordinator"))
    assert (waits_for(speaker), waits_for(team)) == (["unheard"], ["fees"])
    for page in ("", "pay/"):
        assert "1 speaker waits to be heard" in desk.get(f"/console/trial/{page}").text

    page = client.get(LISTEN)
    assert (speaker.pseudonym in page.text, "Private name" in page.text) == (True, False)
    decide_at = f"{LISTEN}{page.context['case']['id']}/decide"
    for _ in range(2):
        assert "Nobody is waiting" in client.post(decide_at, {"verdict": "pass"}, follow=True).text
    assert batches.next_batch(campaign).total == 520
    assert campaign.audit.filter(summary__startswith="Heard and passed").count() == 1
    again = client.post(decide_at, {"verdict": "undo"}, follow=True)
    assert again.context["case"]["excerpts"] == page.context["case"]["excerpts"]
    assert batches.next_batch(campaign).total == 0


def test_they_are_heard_again_once_over_a_quarter_of_what_is_to_be_paid_is_new(campaign, reviewer):
    speaker = make_speaker(campaign)
    hear_everyone(campaign, reviewer)
    measured(speaker, 100)
    assert waits_for(speaker) == []
    measured(speaker, 1)
    assert waits_for(speaker) == ["unheard"]
    assert speaker.recordings.first().pk not in next_for(campaign, reviewer).takes
    hear_everyone(campaign, reviewer)
    pay(campaign, reviewer)
    measured(speaker, 30)
    assert (earnings(speaker).owed, waits_for(speaker)) == (Decimal("10.10"), ["unheard"])


def test_a_pass_does_not_cover_takes_that_could_not_have_been_drawn(campaign, reviewer):
    speaker = make_speaker(campaign)
    draw = next_for(campaign, reviewer)
    measured(speaker, 300)
    draws.pass_speaker(draw, reviewer)
    assert waits_for(speaker) == ["unheard"]


def test_swapping_heard_takes_for_others_needs_a_new_pass(campaign, reviewer):
    speaker = make_speaker(campaign)
    hear_everyone(campaign, reviewer)
    delete_take(speaker.recordings.get())
    assert [spans for _, spans in campaign.draws.get().excerpts] == [[], []]
    measured(speaker, 300)
    assert waits_for(speaker) == ["unheard"]


def test_a_pass_stays_with_the_takes_through_a_merge_and_its_undo(campaign, reviewer):
    heard = make_speaker(campaign)
    hear_everyone(campaign, reviewer)
    other = make_speaker(campaign)
    merge(other, heard)
    assert waits_for(heard) == ["unheard"]
    unmerge(other)
    assert (waits_for(heard), waits_for(other)) == ([], ["unheard"])


def test_a_draw_whose_take_lost_its_credit_cannot_pass_and_is_made_afresh(campaign, reviewer):
    speaker = make_speaker(campaign)
    draw, first = next_for(campaign, reviewer), speaker.recordings.get()
    second = measured(speaker, 300)
    decide(campaign, [first], reviewer, "reject", "reading")
    with pytest.raises(Conflict):
        draws.pass_speaker(draw, reviewer)
    assert next_for(campaign, reviewer).takes == [second.pk]


@pytest.mark.parametrize("role", ["reviewer", "coordinator"])
def test_nobody_passes_themselves_or_their_own_team(campaign, reviewer, role):
    user = make_staff(campaign, role)
    recruit, own = make_speaker(campaign), make_speaker(campaign)
    draw = next_for(campaign, user)
    move(recruit, make_team(campaign, volunteer=user))
    campaign.speakers.filter(pk=own.pk).update(user=user)
    assert next_for(campaign, user) is None
    with pytest.raises(NotAllowed):
        draws.pass_speaker(draw, user)
    assert next_for(campaign, reviewer) == draw


def test_two_reviewers_get_different_speakers_and_later_moves_on(campaign, reviewer, client):
    speakers = [make_speaker(campaign) for _ in range(3)]
    first = client.get(LISTEN).context["case"]
    assert next_for(campaign, make_staff(campaign, "reviewer")).speaker == speakers[1]
    later = client.get(f"{LISTEN}?after={first['id']}").context["case"]
    assert (first["speaker"], later["speaker"]) == (speakers[0].pseudonym, speakers[2].pseudonym)


def test_doubts_are_shown_but_never_gender(campaign, reviewer, client):
    take = make_speaker(campaign).recordings.get()
    take.flags.create(name="off_topic", holds=False, evidence={"reason": "no_words"})
    take.flags.create(name="gender_mismatch", holds=False, evidence={"said": "a", "heard": "b"})
    page = client.get(LISTEN)
    assert "Off topic, in 1 of 1 takes. No words" in page.text
    assert "voice sounds" not in page.text
    opened = client.post(
        f"{LISTEN}{page.context['case']['id']}/decide", {"verdict": "open"}, follow=True
    )
    assert str(take.uuid) in opened.text
    assert waits_for(take.speaker) == ["unheard"]


def test_a_share_is_a_fixed_sample_that_only_grows(campaign):
    terms = campaign.current_terms()
    credited = {"credited_ms": 300_000, "qualified_at": campaign.created_at, "terms": terms}
    model = campaign.speakers.model
    model.objects.bulk_create(model(campaign=campaign, **credited) for _ in range(400))
    samples = []
    for campaign.listen_percent in (0, 25, 50, 100):
        samples.append(holds.Waiting(Books(campaign)).held_for(holds.UNHEARD))
    assert samples[0] < samples[1] < samples[2] < samples[3]
    assert (len(samples[0]), len(samples[3])) == (0, 400)
    assert 60 < len(samples[1]) < 140


def test_a_program_can_draw_pass_and_undo(campaign, reviewer, client):
    speaker, address = make_speaker(campaign), "/api/v1/campaigns/trial/review/draws"
    answer = client.post(address, {}, "application/json").json()
    assert (answer["waiting"], len(answer["draw"]["excerpts"])) == (1, 2)
    assert client.put(f"{address}/{answer['draw']['id']}/pass").status_code == 204
    assert (waits_for(speaker), client.post(address, {}, "application/json").json()["draw"]) == (
        [],
        None,
    )
    client.delete(f"{address}/{answer['draw']['id']}/pass")
    assert waits_for(speaker) == ["unheard"]


def test_a_pass_made_while_merged_covers_only_the_speaker_who_was_heard(campaign, reviewer):
    survivor, other = make_speaker(campaign, 900), make_speaker(campaign)
    merge(other, survivor)
    hear_everyone(campaign, reviewer)
    unmerge(other)
    assert (waits_for(survivor), waits_for(other)) == ([], ["unheard"])


def test_joining_the_team_of_whoever_passed_you_voids_the_pass(campaign, reviewer):
    app, team = App(campaign), make_team(campaign, volunteer=reviewer)
    give_details(app.speaker)
    measured(app.speaker, 300)
    hear_everyone(campaign, reviewer)
    assert (
        app.client.put(f"{app.url}/team", {"invite": team.code}, format="json").status_code == 200
    )
    assert waits_for(app.speaker) == ["unheard"]


def test_recording_on_does_not_cancel_pay_that_heard_takes_earned(campaign, reviewer):
    team = make_team(campaign)
    give_details(team)
    speaker = make_speaker(campaign, team=team)
    hear_everyone(campaign, reviewer)
    batch = approve(campaign, reviewer)
    scheduling.request_deep_checks([measured(speaker, 200)])
    assert sorted(bank_file(batch, reviewer).values()) == [20, 500]
    assert waits_for(speaker) == ["deep", "unheard"]


def test_a_pass_that_is_undone_after_approval_stops_the_payment(campaign, reviewer):
    make_speaker(campaign)
    draws.pass_speaker(draw := next_for(campaign, reviewer), reviewer)
    batch = approve(campaign, reviewer)
    with pytest.raises(NotAllowed):
        draws.undo_pass(draw, make_staff(campaign, "reviewer"))
    draws.undo_pass(draw, reviewer)
    with pytest.raises(Conflict, match="Nothing is left"):
        bank_file(batch, reviewer)


@pytest.mark.parametrize("lost", ["rejected", "erased"])
def test_a_settlement_waits_once_its_speech_is_gone(campaign, reviewer, lost):
    speaker = make_speaker(campaign, 150)
    campaign.state = "closed"
    campaign.save()
    closing.settle_short(campaign, reviewer)
    assert waits_for(speaker) == ["unheard"]
    take = speaker.recordings.get()
    delete_take(take) if lost == "erased" else decide(
        campaign, [take], reviewer, "reject", "reading"
    )
    assert waits_for(speaker) == ["settled"]
    holds.allow(speaker, "settled", reviewer)
    assert batches.next_batch(campaign).total == 250


def test_a_merge_into_the_team_of_whoever_passed_you_voids_the_pass(campaign, reviewer, client):
    outsider = make_speaker(campaign)
    member = make_speaker(campaign, 0, make_team(campaign, volunteer=reviewer))
    hear_everyone(campaign, reviewer)
    client.force_login(make_staff(campaign, "coordinator"))
    form = {"action": "merge", "into": member.pseudonym}
    confirmed(client, f"/console/trial/speakers/{outsider.pk}/act", form)
    assert waits_for(member) == ["unheard"]


def test_a_draw_goes_with_the_speaker_whose_takes_it_is_of(campaign, reviewer):
    survivor, other = make_speaker(campaign, 10), make_speaker(campaign)
    merge(other, survivor)
    draw = next_for(campaign, reviewer)
    unmerge(other)
    assert next_for(campaign, reviewer) == draw
    withdrawal.withdraw(other, campaign.speakers.all())
    assert not campaign.draws.exists()
