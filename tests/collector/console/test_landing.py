from tests.support.factories import PASSWORD, make_campaign, make_staff, make_team, measured
from tests.support.signed_in import PEOPLE, invite, signed_in
from tests.support.transcripts import GOOD, assign, change

REVIEW, TRANSCRIPTS = "/console/trial/review/", "/console/trial/transcripts/"


def lands_on(client, user):
    client.logout()
    given = {"login": user.email, "password": PASSWORD}
    return client.post("/accounts/login/", given, follow=True).redirect_chain[-1][0]


def test_each_role_lands_on_its_own_work(client, campaign, app):
    writer, checker = (make_staff(campaign, "reviewer") for _ in range(2))
    volunteer = make_staff(campaign, "volunteer")
    team = make_team(campaign, volunteer=volunteer)
    assert lands_on(client, volunteer) == f"/console/trial/team/{team.pk}/"
    assert lands_on(client, make_staff(campaign, "coordinator")) == "/console/"
    assert lands_on(client, writer) == REVIEW

    transcript = assign(measured(app.speaker, 5), writer)
    assert "1 recording to transcribe" in client.get(REVIEW).text
    assert (lands_on(client, writer), lands_on(client, checker)) == (TRANSCRIPTS, REVIEW)
    change(transcript, writer, "submit", GOOD)
    assert (lands_on(client, writer), lands_on(client, checker)) == (REVIEW, TRANSCRIPTS)
    measured(app.speaker, 5, holds="late")
    assert lands_on(client, checker) == REVIEW


def test_someone_with_work_in_two_campaigns_chooses(client, campaign, app):
    user = make_staff(campaign, "reviewer")
    make_campaign("other").roles.create(user=user, kind="reviewer")
    assign(measured(app.speaker, 5), user)
    client.force_login(user)
    offered = {work.url for work in client.get("/console/").context["work"]}
    assert offered == {TRANSCRIPTS, "/console/other/review/"}


def test_an_invitation_leads_to_the_work_and_its_contact_stays_on_people(campaign):
    coordinator = signed_in(make_staff(campaign, "coordinator"))
    assert signed_in().post(invite(coordinator, "reviewer")["link"]).url == REVIEW
    volunteer = signed_in()
    contact = {"email": "field@example.org", "phone": "+91 90000 00001"}
    volunteer.post(invite(coordinator, **contact)["link"])
    page = coordinator.get(PEOPLE).text
    assert "Invitation link" not in page
    for way in ("field@example.org", "00001", volunteer.user.email):
        assert way in page
