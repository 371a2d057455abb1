import pytest

from collector.campaigns import invitations, roles
from collector.payouts import statements
from collector.recordings.decisions import decide
from collector.recordings.merges import merge, unmerge
from tests.support.factories import make_staff, make_team, measured
from tests.support.pay import make_speaker, move


@pytest.fixture
def other(campaign):
    return make_team(campaign, "South", make_staff(campaign, "volunteer"))


def remove(team, coordinator):
    roles.remove(team.volunteer.roles.get(), coordinator)


def bring_back(team, coordinator):
    person = invitations.validate_invitee(team.name, "volunteer")
    invitation, _ = invitations.invite(team.campaign, coordinator, person)
    invitations.accept(invitations.key_of(invitation), team.volunteer)


def earned(*teams):
    return [statements.earnings_of(team).earned for team in teams]


def test_they_earn_no_new_fee_or_bonus_and_see_no_new_name(campaign, coordinator, team, volunteer):
    for name in ("Asha", "Bina"):
        make_speaker(campaign, team=team, name=name)
    later = make_speaker(campaign, 200, team, name="Chitra")
    remove(team, coordinator)
    measured(later, 100)
    move(make_speaker(campaign, name="Deepa"), team)

    assert earned(team) == [40]
    [(_, path)] = volunteer.get("/console/").context["statements"]
    statement = volunteer.get(path).text
    assert [name in statement for name in ("Asha", "Chitra", "Deepa")] == [True, False, False]


def test_whoever_takes_the_speakers_over_earns_only_the_rest(campaign, coordinator, team, other):
    done, halfway = make_speaker(campaign, team=team), make_speaker(campaign, 150, team)
    remove(team, coordinator)
    move(done, other)
    move(halfway, other)
    measured(halfway, 150)
    assert earned(team, other) == [20, 20]
    remove(other, coordinator)
    assert earned(team, other) == [20, 20]


def test_coming_back_restores_the_team_and_takes_nothing_away(campaign, coordinator, team, other):
    done, halfway = make_speaker(campaign, team=team), make_speaker(campaign, 150, team)
    remove(team, coordinator)
    move(done, other)
    measured(halfway, 150)
    bring_back(team, coordinator)
    assert earned(team, other) == [40, 0]
    remove(team, coordinator)
    make_speaker(campaign, team=team)
    assert earned(team, other) == [40, 0]


def test_a_kept_fee_follows_merges_and_rejections(campaign, coordinator, team):
    first, second = make_speaker(campaign, team=team), make_speaker(campaign, team=team)
    remove(team, coordinator)
    merge(first, make_speaker(campaign, 10))
    assert earned(team) == [40]
    unmerge(first)
    merge(first, second)
    assert earned(team) == [20]
    unmerge(first)
    assert earned(team) == [40]
    decide(campaign, list(first.recordings.all()), coordinator, "reject", "reading")
    assert earned(team) == [20]
