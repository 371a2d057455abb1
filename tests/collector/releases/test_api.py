import io
import tarfile
from datetime import timedelta

import pytest
from django.db.models import F

from collector.core.repeats.models import Submission
from collector.privacy.withdrawal import withdraw_take
from tests.support.factories import run_jobs
from tests.support.releases import licensed, make_speaker, make_take


@pytest.fixture
def takes(campaign):
    return [make_take(make_speaker(licensed(campaign), gender)) for gender in ("female", "male")]


def test_a_release_is_started_awaited_and_downloaded(script, takes):
    assert script.get("unfinished-checks") == {"pending": 0, "unfinished": 0, "obstacles": []}
    started = script.post("releases", layout="nemo", profile={"gender": ["male"]})
    path = f"releases/1/archives/{started['archives'][0]['id']}"
    assert script.get(path, 409)["code"] == "unready"
    run_jobs()
    release = script.get("releases/1")
    assert (release["state"], release["recordings"]) == ("final", 1)
    assert release["left_out"] == [["outside the chosen gender", 1]]
    tar = script.client.get(f"{script.root}/{path}").getvalue()
    assert len(tar) == release["archives"][0]["size"]
    with tarfile.open(fileobj=io.BytesIO(tar)) as archive:
        assert any(takes[1].release_id in name for name in archive.getnames())
    assert takes[1].campaign.releases.get().archives.get().downloads.get().user == script.user

    assert script.post("releases/1/archives", layout="kaldi")["state"] == "waiting"
    assert script.post("releases/1/archives", 409, layout="kaldi")["code"] == "exists"
    assert script.send("patch", "releases/1", {"public": True})["public"]
    assert script.send("delete", "releases/1", status=409)["code"] == "final"
    withdraw_take(takes[1], script.user)
    assert script.get(path, 410)["code"] == "withdrawn"


def test_a_repeated_request_makes_one_release(script, takes):
    def start(status, **more):
        return script.post("releases", status, **{"layout": "wav"} | more).get("number")

    assert [start(201), start(200), start(201, key="may"), start(201, layout="nemo")] == [
        1,
        1,
        2,
        3,
    ]
    Submission.objects.update(expires_at=F("expires_at") - timedelta(minutes=2))
    assert [start(200, key="may"), start(201), start(409, key="may", form="long")] == [2, 4, None]
    assert script.get("releases?limit=1")["count"] == 4


def test_a_release_that_failed_can_be_asked_for_again(script, campaign):
    script.post("releases", key="first", layout="wav")
    run_jobs()
    assert "nothing to release" in script.get("releases/1")["archives"][0]["error"]
    assert script.post("releases", key="first", layout="wav")["number"] == 2
    script.send("delete", "releases/1", status=204)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "layout: This field is required"),
        ({"layout": "wave"}, "“wave” is not a format"),
        ({"layout": "wav", "license": "CC0"}, "license: This is not asked for here"),
        ({"layout": "wav", "profile": {"gender": ["x"]}}, "“x” is not an answer to gender"),
    ],
)
def test_a_bad_request_names_its_cause_and_starts_nothing(script, campaign, body, cause):
    assert cause in script.post("releases", 400, **body)["detail"]
    assert not campaign.releases.exists()


def test_drafts_are_kept_apart_from_releases(script, takes):
    started = script.post("releases/drafts", layout="parquet")
    assert (started["number"], started["draft"]) == (1, True)
    run_jobs()
    [archive] = script.get("releases/drafts/1")["archives"]
    tar = script.client.get(f"{script.root}/releases/drafts/1/archives/{archive['id']}").getvalue()
    assert b"trial-draft-1.0-parquet-whole/data/en/train-00000.parquet" in tar
    assert [script.get(path)["count"] for path in ("releases", "releases/drafts")] == [0, 1]
    script.get("releases/1", 404)
    assert script.post("releases", layout="parquet")["number"] == 1
    script.send("delete", "releases/drafts/1", status=204)
    assert script.get("releases/drafts/1")["archives"] == []
