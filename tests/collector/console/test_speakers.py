from datetime import timedelta

import pytest
from django.utils import timezone

from collector.jobs.models import Job
from tests.support.factories import App, make_campaign, make_team, measured
from tests.support.pay import confirmed

pytestmark = pytest.mark.usefixtures("coordinator")


def act(client, app, **fields):
    return confirmed(client, f"/console/trial/speakers/{app.speaker.pk}/act", fields)


def test_a_speaker_is_found_by_name_pseudonym_or_team(client, campaign, app):
    team = make_team(campaign)
    wanted = App(campaign, name="<b>Rare</b> Name", invite=team.code).speaker
    for query in ("words=name+rare", f"words={wanted.pseudonym.lower()}", f"team={team.pk}"):
        response = client.get(f"/console/trial/speakers/?{query}")
        assert list(response.context["page"]) == [wanted]
        assert "<b>Rare" not in response.text
    assert list(client.get("/console/trial/speakers/?team=none").context["page"]) == [app.speaker]


def test_moving_and_merging_are_logged_and_can_be_undone(client, campaign, app):
    twin, team = App(campaign), make_team(campaign)
    measured(app.speaker, 200)
    measured(twin.speaker, 150)
    assert (
        act(client, app, action="move", team=make_team(make_campaign("other")).pk).status_code
        == 404
    )
    act(client, app, action="move", team=team.pk)
    assert "No speaker here" in act(client, twin, action="merge", into="S99999").text
    act(client, twin, action="merge", into=app.speaker.pseudonym)
    assert (app.speaker.team, app.speaker.credited_ms) == (team, 350_000)
    act(client, twin, action="unmerge")
    assert (app.speaker.credited_ms, twin.speaker.credited_ms) == (200_000, 150_000)
    assert [entry.summary.split()[0] for entry in campaign.audit.order_by("pk")] == [
        "Moved",
        "Merged",
        "Separated",
    ]


def test_a_flood_is_paused_and_decided_in_one_step(client, app):
    stimulus = app.offered()[0]
    for _ in range(3):
        measured(app.speaker, 100)
    assert not act(client, app, action="reject").context["speaker"].paused_at
    act(client, app, action="reject", reason="objectionable")
    assert {take["status"] for take in app.get("recordings")} == {"rejected"}
    assert app.client.get(f"{app.url}/stimuli").status_code == 403
    assert app.send(b"was waiting", stimulus).flags.get().name == "late"
    act(client, app, action="resume")
    assert app.offered()


def test_the_home_page_says_what_needs_attention(client, campaign, app):
    assert "Nothing, right now" in client.get("/console/trial/").text
    campaign.terms.update(qualifying_pay=100)
    measured(app.speaker, 360)
    measured(app.speaker, 5, holds="late")
    campaign.recordings.update(received_at=timezone.now() - timedelta(days=3))
    other = App(campaign)
    other.send(b"audio")
    other.post("reports", stimulus=other.offered()[0])
    Job.objects.update(state="failed", error="It broke.")
    home = client.get("/console/trial/").text
    for told in (
        " min",
        "1 for over two days",
        "₹100 is owed",
        "1 check is stuck",
        "It broke.",
        "1 picture was reported",
    ):
        assert told in home
    client.post("/console/trial/checks/retry")
    assert Job.objects.get().state == "waiting"
