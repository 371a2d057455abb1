import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collector.core.refusals import Refusal
from collector.recordings.decisions import decide, undo
from collector.review.models import SecondOpinion
from tests.collector.review.desk import Desk, status
from tests.support.factories import App, make_campaign, measured


@pytest.fixture
def held(app):
    return measured(app.speaker, 300, holds="late")


def test_undo_walks_back_and_keeps_every_row(campaign, app, desk, held):
    decide(campaign, [held], desk.user, "reject", "late", tags=["echo"])
    decide(campaign, [held], desk.user, "accept")
    assert app.speaker.qualified_at
    undo(campaign, held, desk.user)
    assert app.take(held)["message"] == "It was recorded after the campaign stopped"
    assert desk.case(held)["decision"] == {"verdict": "reject", "reason": "late", "tags": ["echo"]}
    undo(campaign, held, desk.user)
    assert (status(held), app.speaker.credited_ms) == ("held", 0)
    with pytest.raises(Refusal, match="no decision"):
        undo(campaign, held, desk.user)
    logged = campaign.audit.filter(kind="decision", speaker=app.speaker, user=desk.user)
    assert held.decisions.count() == logged.count() == 4


def test_a_stale_decision_changes_nothing(app, desk, other, held):
    second = measured(app.speaker, 5, holds="late")
    other.decide(held, "reject", reason="late")
    seen = [{"id": take.uuid, "version": 0} for take in (held, second)]
    answer = desk.post("decisions", recordings=seen, verdict="accept")
    assert (answer.status_code, answer.json()["code"]) == (409, "stale")
    assert (status(held), status(second)) == ("rejected", "held")
    assert desk.decide(held).json()["recordings"][0]["status"] == "accepted"


def test_a_verdict_or_an_undo_that_is_sent_again_counts_once(desk, other, held):
    desk.decide(held, "reject", reason="late")
    seen = desk.case(held)["version"]
    first, again = (desk.decide(held, version=seen, tags=["echo"]).json() for _ in range(2))
    assert first == again
    assert desk.decide(held, "reject", seen, reason="late").status_code == 409
    assert other.decide(held, version=seen, tags=["echo"]).status_code == 409
    for _ in range(2):
        undone = desk.post(
            f"recordings/{held.uuid}/undo", version=first["recordings"][0]["version"]
        )
        assert undone.status_code == 204
    assert (status(held), held.decisions.count()) == ("rejected", 3)


def test_repeats_of_a_second_opinion_and_its_undo_leave_the_decision(campaign, desk, held):
    campaign.second_review_percent = 100
    campaign.save()
    desk.decide(held)
    coordinator = Desk(campaign, "coordinator")
    steps = [coordinator.opine] * 2 + [coordinator.undo] * 2
    assert [step(held).status_code for step in steps] == [204] * 4
    assert (status(held), SecondOpinion.objects.count()) == ("accepted", 0)


def test_a_decision_from_the_list_is_undone_whole_or_not_at_all(app, desk, other, held):
    takes = [held, measured(app.speaker, 5)]

    def post(who, chosen, **fields):
        form = {"recording": chosen, **fields}
        return who.client.post("/console/trial/review/decide", form, follow=True)

    undecided = [f"{take.uuid}:0" for take in takes]
    assert "no decision to undo" in post(desk, undecided, undo="").text
    page = post(desk, undecided, verdict="reject", reason="late")
    decided = page.context["decided"]["recordings"]
    assert "2 recordings rejected" in page.text
    assert "Only a coordinator" in post(other, decided, undo="").text
    for _ in range(2):
        assert "Undid the decision on 2" in post(desk, decided, undo="").text
    assert [status(take) for take in takes] == ["held", "accepted"]

    other.decide(held)
    assert "Nothing was undone" in post(desk, decided, undo="").text
    assert status(held) == "accepted"


def test_a_stale_undo_changes_nothing(campaign, desk, held):
    coordinator = Desk(campaign, "coordinator")
    version = coordinator.decide(held).json()["recordings"][0]["version"]
    desk.decide(held, "reject", reason="late")
    assert coordinator.post(f"recordings/{held.uuid}/undo", version=version).status_code == 409
    assert status(held) == "rejected"


def test_only_a_coordinator_undoes_the_decision_of_another(campaign, desk, other, held):
    desk.decide(held)
    assert other.undo(held).status_code == 403
    assert Desk(campaign, "coordinator").undo(held).status_code == 204
    assert status(held) == "held"


def test_tags_touch_neither_credit_nor_what_the_speaker_reads(app, desk, held):
    desk.decide(held, tags=["gender", "soft_voice"])
    assert app.speaker.credited_ms == 300_000
    assert "gender" not in str(app.take(held))


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"verdict": ""}, "verdict"),
        ({"verdict": "maybe"}, "accept or reject"),
        ({"verdict": "reject", "reason": "gender"}, "reason"),
        ({"tags": ["loud"]}, "not a tag"),
        ({"recordings": []}, "from 1 to 100"),
        ({"recordings": [{"id": "x", "version": 0}]}, "UUID"),
    ],
)
def test_bad_input_is_named(desk, held, given, says):
    body = {"verdict": "accept", "recordings": [{"id": held.uuid, "version": 0}]} | given
    answer = desk.post("decisions", **body)
    assert answer.status_code == 400
    assert says in answer.json()["detail"]


def test_a_recording_of_another_campaign_is_refused(campaign, desk):
    foreign = measured(App(make_campaign("other")).speaker, 5, holds="late")
    with pytest.raises(Refusal, match="another campaign"):
        decide(campaign, [foreign], desk.user, "accept")
    assert desk.decide(foreign, version=0).status_code == 410
    assert status(foreign) == "held"


def test_many_speakers_take_no_more_queries_than_one(campaign, desk):
    takes = [measured(App(campaign).speaker, 300, holds="late") for _ in range(9)]
    counts = []
    for some in (takes[:1], takes[1:]):
        with CaptureQueriesContext(connection) as queries:
            decide(campaign, some, desk.user, "accept")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert campaign.speakers.filter(credited_ms=300_000).exclude(qualified_at=None).count() == 9
