import pytest

from tests.support.factories import make_staff
from tests.support.releases import make_speaker, make_take


@pytest.fixture
def takes(campaign):
    return [make_take(make_speaker(campaign, gender)) for gender in ("female", "male") * 3]


def test_work_is_handed_out_once_and_can_be_taken_back(script, campaign, takes):
    reviewer = make_staff(campaign, "reviewer")
    assert reviewer.pk in [each["id"] for each in script.get("transcribers")["results"]]
    asked = {"people": [reviewer.pk], "amount": 2, "answer": "gender=male"}
    (batch,) = script.post("hand-outs", **asked)["batches"]
    assert batch["states"] == {"assigned": 2}
    assert script.post("hand-outs", 200, **asked)["batches"] == [batch]
    listed = script.get(f"hand-outs/{batch['id']}/transcripts")["results"]
    assert [each["release_id"] for each in listed] == [takes[1].release_id, takes[3].release_id]
    assert script.post("hand-outs", key="more", **asked)["batches"][0]["states"] == {"assigned": 1}
    assert script.post("hand-outs", 400, key="again", **asked)["code"] == "nothing_left"
    taken_back = script.post(f"hand-outs/{batch['id']}/reassignment", 200, to=None)
    assert taken_back["holders"] == ["Nobody"]
    assert script.get("hand-outs")["count"] == 2


def test_a_hand_out_has_the_pages_limits(script, campaign, takes):
    asked = {"people": [script.user.pk], "amount": 1}
    volunteer = make_staff(campaign, "volunteer")
    for field, bad in {"people": [volunteer.pk], "amount": 2001, "the_rest": True}.items():
        assert list(script.post("hand-outs", 400, **asked | {field: bad})["fields"]) == [field]
    assert "nope" in script.post("hand-outs", 400, **asked, gold="nope")["detail"]
    assert not campaign.transcripts.exists()


def test_a_gold_set_is_previewed_drawn_once_and_handed_out(script, campaign, takes):
    plan = {"name": "test", "size": 2, "minimum": 1}
    assert script.post("gold-sets/preview", 200, **plan)["cost"]["speakers"] == 2
    assert script.get("gold-sets")["count"] == 0
    drawn = script.post("gold-sets", **plan)
    assert (drawn["by"], drawn["size"], drawn["verified"]) == (["gender"], 2, 0)
    assert script.post("gold-sets", 409, **plan)["code"] == "exists"
    clips = script.get(f"gold-sets/{drawn['id']}/clips")["results"]
    script.post("hand-outs", people=[script.user.pk], amount=9, gold="test")
    assert {it.label for it in campaign.transcripts.all()} == {it["release_id"] for it in clips}
