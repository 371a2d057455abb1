from importlib import import_module

from django.apps import apps
from django.db import connection

from collector.payouts.statements import earnings_of
from tests.support.factories import App, make_campaign, make_staff, make_team, measured
from tests.support.pay import make_speaker
from tests.support.signed_in import API, PEOPLE, invite, signed_in


def test_the_last_coordinator_stays(campaign, coordinator):
    role = campaign.roles.get()
    assert coordinator.delete(f"{API}/roles/{role.pk}").json()["code"] == "last_coordinator"
    assert campaign.roles.get() == role


def test_a_coordinator_who_left_cannot_return_by_a_link_they_saw(campaign, coordinator):
    make_staff(campaign, "coordinator")
    link, role = invite(coordinator, "coordinator")["link"], coordinator.user.roles.get()
    assert coordinator.post(f"{PEOPLE}roles/{role.pk}/remove").url == "/console/"
    assert coordinator.post(link).status_code == 410
    assert coordinator.get(PEOPLE).status_code == 404


def test_a_removed_volunteer_keeps_pay_and_team(campaign, coordinator, team, volunteer):
    campaign.terms.update(volunteer_fee=20)
    speaker, old_code = App(campaign, invite=team.code).speaker, team.code
    measured(speaker, 300)
    coordinator.post(f"{PEOPLE}roles/{team.volunteer.roles.get().pk}/remove")

    team.refresh_from_db()
    page = f"/console/trial/team/{team.pk}/"
    assert volunteer.get(page).status_code == 404
    assert (team.speakers.get(), earnings_of(team).owed) == (speaker, 20)
    assert team.code != old_code
    assert "No volunteer" in coordinator.get(PEOPLE).text
    console = volunteer.get("/console/")
    assert page not in console.text
    assert "My statement" in console.text
    assert "Payment details" in volunteer.get(console.context["statements"][0][1]).text

    assert volunteer.post(invite(coordinator)["link"]).url == page
    assert volunteer.get("/console/").url == page


def test_a_volunteer_removed_before_the_upgrade_keeps_those_who_had_qualified(campaign, team):
    left = make_team(campaign, "South", make_staff(campaign, "reviewer"))
    make_team(campaign, "Nobody's")
    done = make_speaker(campaign, team=left, payable=False)
    make_speaker(campaign, 100, left, payable=False)
    make_speaker(campaign, team=team, payable=False)
    migration = import_module("collector.campaigns.migrations.0007_removed_volunteers")
    migration.close_teams(apps, connection.schema_editor())
    assert list(campaign.teams.filter(volunteer_removed=True)) == [left]
    assert campaign.kept_fees() == {done.pk: left.pk}


def test_another_campaigns_rows_are_out_of_reach(campaign, coordinator):
    made, role = invite(coordinator), campaign.roles.get()
    outsider = signed_in(make_staff(make_campaign("other"), "coordinator"))
    for slug in ("trial", "other"):
        for path in (f"roles/{role.pk}/remove", f"invitations/{made['id']}/revoke"):
            assert outsider.post(f"/console/{slug}/people/{path}").status_code == 404
        for path in (f"roles/{role.pk}", f"invitations/{made['id']}/link"):
            assert outsider.delete(f"/api/v1/campaigns/{slug}/{path}").status_code == 404
