import pytest

from tests.collector.review.desk import Desk, ids, status
from tests.support.factories import measured


@pytest.fixture
def decided(campaign, app, desk):
    campaign.second_review_percent = 100
    campaign.save()
    take = measured(app.speaker, 10, holds="late")
    desk.decide(take, tags=["echo"])
    return take


@pytest.fixture
def coordinator(campaign):
    return Desk(campaign, "coordinator")


def test_a_different_person_hears_it_blind(desk, other, decided):
    assert desk.claim() == []
    assert desk.opine(decided).status_code == 409
    for case in (*other.claim(), other.case(decided)):
        assert case["task"] == "second_opinion"
        assert case["status"] is case["decision"] is case["short_s"] is None
    assert other.listed() == []


def test_only_the_sample_is_heard_again(campaign, other, decided):
    campaign.second_review_percent = 10
    campaign.save()
    for lot, expected in ((10, []), (9, ids(decided))):
        decided.decisions.update(lot=lot)
        assert other.claimed() == expected


def test_a_disagreement_changes_nothing_until_it_is_settled(desk, other, coordinator, decided):
    other.opine(decided, "reject", reason="reading")
    assert (status(decided), coordinator.claim()) == ("accepted", [])
    (listed,) = coordinator.get("disagreements").json()["results"]
    assert listed["decision"]["reviewer"] == desk.user.email
    assert listed["second_opinion"]["reason"] == "reading"
    assert str(decided.uuid) in coordinator.client.get("/console/trial/review/agreement/").text
    coordinator.decide(decided, "reject", reason="reading")
    assert (status(decided), coordinator.get("disagreements").json()["count"]) == ("rejected", 0)
    assert desk.claim() == other.claim() == []


def test_agreement_counts_for_both_people(app, desk, other, coordinator, decided):
    other.opine(decided)
    second = measured(app.speaker, 10, holds="late")
    desk.decide(second, "reject", reason="late")
    coordinator.opine(second)
    rows = coordinator.get("agreement").json()["results"]
    assert [tuple(row.values()) for row in rows] == [
        (coordinator.user.email, 0, 0, 1, 0),
        (desk.user.email, 2, 1, 2, 1),
        (other.user.email, 0, 0, 1, 1),
    ]


def test_undoing_an_opinion_leaves_the_decision(other, decided):
    other.opine(decided, "reject", reason="late")
    assert other.undo(decided).status_code == 204
    assert (status(decided), other.claim()[0]["task"]) == ("accepted", "second_opinion")


def test_an_undone_decision_takes_no_opinion(desk, other, decided):
    desk.undo(decided)
    assert other.opine(decided).status_code == 409
