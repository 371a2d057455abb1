import numpy as np
import pytest

from tests.clips import wav
from tests.making import make_campaign, make_staff, run_jobs


@pytest.fixture
def held(app, vad):
    recording = app.send(wav(np.zeros(32000)))
    run_jobs()
    return recording


def test_a_coordinator_sees_the_evidence_and_decides(client, campaign, app, held):
    client.force_login(make_staff(campaign, "coordinator"))
    page = client.get("/console/trial/review/").text
    assert "100% silence" in page
    assert app.speaker.name not in page
    client.post(
        f"/console/trial/recordings/{held.uuid}/decide",
        {"verdict": "reject", "reason": "no_speech"},
    )
    assert app.take(held)["status"] == "rejected"


@pytest.mark.parametrize(
    ("asked", "status", "part"),
    [
        ("", 200, slice(None)),
        ("bytes=0-1", 206, slice(0, 2)),
        ("bytes=100-", 206, slice(100, None)),
        ("bytes=-10", 206, slice(-10, None)),
        ("bytes=8-99999999", 206, slice(8, None)),
        ("bytes=99999999-", 416, slice(0)),
    ],
)
def test_audio_is_served_in_ranges(client, campaign, held, settings, asked, status, part):
    client.force_login(make_staff(campaign, "reviewer"))
    headers = {"Range": asked, "Accept-Encoding": "gzip"}
    response = client.get(f"/console/trial/recordings/{held.uuid}/audio", headers=headers)
    assert response.status_code == status
    assert response.getvalue() == (settings.MEDIA_ROOT / held.working_name).read_bytes()[part]


def test_nobody_else_hears_or_decides(client, campaign, app, held):
    outsider = make_staff(make_campaign("other"), "coordinator")
    for user in (None, app.speaker.user, make_staff(campaign, "volunteer"), outsider):
        if user:
            client.force_login(user)
        for slug in ("trial", "other"):
            url = f"/console/{slug}/recordings/{held.uuid}"
            assert client.get(f"{url}/audio").status_code in (302, 404)
            client.post(f"{url}/decide", {"verdict": "accept"})
    assert not held.decisions.exists()
