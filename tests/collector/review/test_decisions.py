import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collector.core.refusals import Refusal
from collector.recordings.decisions import decide, undo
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
