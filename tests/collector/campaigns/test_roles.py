from collector.payouts.statements import earnings_of
from tests.support.factories import App, make_campaign, make_staff, measured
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
    assert volunteer.post(invite(coordinator)["link"]).url == page


def test_another_campaigns_rows_are_out_of_reach(campaign, coordinator):
    made, role = invite(coordinator), campaign.roles.get()
    outsider = signed_in(make_staff(make_campaign("other"), "coordinator"))
    for slug in ("trial", "other"):
        for path in (f"roles/{role.pk}/remove", f"invitations/{made['id']}/revoke"):
            assert outsider.post(f"/console/{slug}/people/{path}").status_code == 404
        for path in (f"roles/{role.pk}", f"invitations/{made['id']}/link"):
            assert outsider.delete(f"/api/v1/campaigns/{slug}/{path}").status_code == 404
