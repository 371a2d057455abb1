from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from collector.campaigns import capacity, configuration, roles
from collector.campaigns.capacity import committed_budget
from collector.campaigns.quota_settings import set_quotas
from collector.core.refusals import Refusal
from collector.payouts import bank_files
from collector.recordings import decisions, speaker_actions
from collector.recordings.merges import merge
from tests.support.factories import PROFILE, App, make_team, measured
from tests.support.pay import approve, give_details, make_speaker
from tests.support.signed_in import invite, signed_in

HOME = "/console/trial/"
TURNED_AWAY = "not taking new speakers"


def join(**changes):
    return APIClient().post("/api/v1/campaigns/trial/speakers", PROFILE | changes, format="json")


def a_week_passes(campaign):
    campaign.speakers.update(joined_at=timezone.now() - timedelta(days=8))


def set_budget(campaign, budget, bonus=0):
    campaign.terms.update(qualifying_pay=100, volunteer_fee=10, team_bonus=bonus, team_size=2)
    campaign.budget = budget
    campaign.save()


def test_newcomers_are_told_when_the_budget_is_spoken_for(client, campaign):
    campaign.terms.update(
        qualifying_pay=100, extra_minute_pay=5, extra_pay_cap=20, volunteer_fee=10, team_bonus=50
    )
    campaign.budget = 400
    campaign.save()
    finisher = App(campaign, invite=make_team(campaign).code)
    App(campaign)
    assert committed_budget(campaign) == 50 + 130 + 120
    assert join().json()["code"] == "full"
    assert "not taking new speakers" in client.get("/c/trial/").text

    measured(finisher.speaker, 300)
    a_week_passes(campaign)
    assert committed_budget(campaign) == 50 + 130
    assert join().status_code == 201


@pytest.mark.parametrize(
    ("key", "value", "other"),
    [
        ("gender", "female", {"gender": "male"}),
        ("home_state", "goa", {"answers": PROFILE["answers"] | {"home_state": "assam"}}),
    ],
)
def test_a_full_quota_turns_away_only_its_own_group(campaign, key, value, other):
    set_quotas(campaign, None, [{key: value, "speakers": 2}])
    assert [join().status_code for _ in range(3)] == [201, 201, 403]
    assert join(**other).status_code == 201
    assert campaign.speakers.count() == 3


def test_a_code_added_later_must_fit_the_budget(campaign, team):
    set_budget(campaign, 210)
    first, second = App(campaign), App(campaign)
    answers = [
        app.client.put(f"{app.url}/team", {"invite": team.code}, format="json")
        for app in (first, second, first)
    ]
    assert [answer.status_code for answer in answers] == [200, 403, 200]
    assert "That team has no room" in answers[1].json()["detail"]
    assert (second.speaker.team, committed_budget(campaign)) == (None, 210)


def test_all_are_told_first_when_only_the_fee_does_not_fit(
    client, coordinator, campaign, team, volunteer
):
    def told():
        return [
            "turns newcomers away" in client.get(HOME).text,
            "Share your invite link" not in volunteer.get(f"{HOME}team/{team.pk}/").text,
            TURNED_AWAY in APIClient().get(f"/c/trial/?invite={team.code}").text,
        ]

    set_budget(campaign, 110)
    assert told() == [False] * 3
    set_budget(campaign, 109)
    assert told() == [True] * 3
    for path in ("/", "/c/trial/", "/c/trial/?invite=wrong"):
        assert TURNED_AWAY not in APIClient().get(path).text
    assert join(invite=team.code).json()["code"] == "team_full"

    configuration.change(campaign, coordinator, invite_only=True)
    assert not APIClient().get("/api/v1/campaigns/trial").json()["has_room"]
    configuration.change(campaign, coordinator, invite_only=False)
    assert join().status_code == 201
    assert TURNED_AWAY in APIClient().get("/").text
    assert "The budget is full" in client.get(HOME).text


def test_a_volunteer_accepts_only_if_the_bonus_fits(client, coordinator, campaign, team):
    set_budget(campaign, 99, bonus=50)
    link, newcomer = invite(client)["link"], signed_in()
    assert "no room for another volunteer" in APIClient().get(link).text
    assert "1 invited volunteer cannot accept" in client.get(HOME).text
    assert newcomer.post(link).status_code == 403
    assert not newcomer.user.roles.exists()

    roles.remove(team.volunteer.roles.get(), coordinator)
    assert newcomer.post(link).status_code == 302
    assert signed_in(team.volunteer).post(invite(client, name="Back")["link"]).status_code == 403
    assert committed_budget(campaign) == 50


def test_a_removed_volunteer_is_budgeted_only_what_they_keep(coordinator, campaign, team):
    set_budget(campaign, 1000, bonus=50)
    done = make_speaker(campaign, team=team)
    make_speaker(campaign, 10, team)
    roles.remove(team.volunteer.roles.get(), coordinator)
    assert committed_budget(campaign) == 200 + 10
    speaker_actions.move(done, make_team(campaign, "South"), coordinator)
    assert committed_budget(campaign) == 200 + 10 + 50


def test_past_the_budget_only_changes_that_add_a_cost_are_refused(campaign, team):
    make_speaker(campaign, team=team)
    set_budget(campaign, 50)
    with capacity.within_budget(campaign):
        campaign.speakers.update(team=None)
    with pytest.raises(Refusal, match=r"budget of INR 110\.00"), capacity.within_budget(campaign):
        campaign.speakers.update(team=team)
    assert committed_budget(campaign) == 100


@pytest.mark.parametrize("limit", ["budget", "quota"])
def test_a_lapsed_place_is_lost_only_by_someone_who_never_spoke(campaign, limit):
    silent, started = App(campaign), App(campaign)
    started.send(b"audio")
    a_week_passes(campaign)
    campaign.speakers.exclude(last_take_at=None).update(
        last_take_at=timezone.now() - timedelta(days=8)
    )
    if limit == "quota":
        campaign.quotas.create(gender="female", speakers=1)
    set_budget(campaign, 100 if limit == "budget" else 0)
    capacity.require_place(silent.speaker)
    capacity.require_place(App(campaign).speaker)
    capacity.require_place(started.speaker)
    with pytest.raises(Refusal, match="no room now"):
        capacity.require_place(silent.speaker)


def test_a_merged_speakers_takes_keep_the_persons_place(campaign):
    first, second = App(campaign), App(campaign)
    merge(second.speaker, first.speaker)
    a_week_passes(campaign)
    second.send(b"audio")
    assert list(capacity.place_holders(campaign)) == [first.speaker]


def test_rejecting_a_cheat_frees_their_place_until_it_is_undone(client, coordinator, campaign):
    campaign.quotas.create(gender="female", speakers=1)
    set_budget(campaign, 100)
    cheat = App(campaign)
    take = measured(cheat.speaker, 100)
    speaker_actions.set_paused(cheat.speaker, True, coordinator)
    assert join().status_code == 403
    speaker_actions.pause_and_reject(cheat.speaker, "reading", coordinator)
    measured(cheat.speaker, 300, holds="late")
    assert join().status_code == 201

    decisions.undo(campaign, take, coordinator)
    speaker_actions.set_paused(cheat.speaker, False, coordinator)
    assert cheat.offered()
    home = client.get(HOME).text
    assert "₹100 more than the budget" in home
    assert "2 of 1" in client.get(f"{HOME}coverage/").text


def test_money_that_has_gone_out_stays_in_the_budget(coordinator, campaign, team):
    set_budget(campaign, 1000)
    configuration.change(campaign, coordinator, listen_percent=0)
    cheat, twin, other = (make_speaker(campaign, team=team) for _ in range(3))
    give_details(team)
    bank_files.download(approve(campaign, coordinator), "csv", coordinator)
    assert committed_budget(campaign) == 330
    speaker_actions.pause_and_reject(cheat, "reading", coordinator)
    merge(twin, other)
    assert committed_budget(campaign) == 330


def test_a_move_must_fit_the_budget(client, coordinator, campaign, team):
    set_budget(campaign, 100)
    speaker = make_speaker(campaign)
    form = {"action": "move", "team": team.pk}
    page = client.post(f"{HOME}speakers/{speaker.pk}/act", form, follow=True).text
    assert "needs a budget of INR 110.00" in page
    assert not team.speakers.exists()


def test_someone_whose_place_has_gone_is_told_before_they_speak(campaign):
    set_budget(campaign, 100)
    silent = App(campaign)
    a_week_passes(campaign)
    App(campaign)
    assert silent.client.get(f"{silent.url}/stimuli").json()["code"] == "full"
