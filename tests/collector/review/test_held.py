import numpy as np
import pytest

from tests.support.clips import wav
from tests.support.factories import make_campaign, make_staff, measured, run_jobs


@pytest.fixture
def held(app, vad):
    recording = app.send(wav(np.zeros(32000)))
    run_jobs()
    return recording


def decide(client, *recordings, slug="trial", **form):
    form["recording"] = [f"{recording.uuid}:0" for recording in recordings]
    return client.post(f"/console/{slug}/review/decide?flag=too_short", form, follow=True)


def test_the_list_shows_the_evidence_and_decides_many(client, campaign, app, held):
    late = measured(app.speaker, 5, holds="late")
    client.force_login(make_staff(campaign, "reviewer"))
    assert "100% silence" in client.get("/console/trial/review/list/?status=held").text
    assert "Choose a reason" in decide(client, held, late, verdict="reject").text
    done = decide(client, held, late, verdict="reject", reason="no_speech")
    assert "2 recordings rejected" in done.text
    assert done.redirect_chain[0][0].endswith("/list/?flag=too_short")
    assert app.take(held)["message"] == app.take(late)["message"] == "No speech could be heard"
    assert "meanwhile" in decide(client, held, verdict="accept").text


def test_bad_filters_and_forms_are_explained(client, campaign):
    client.force_login(make_staff(campaign, "reviewer"))
    assert "status must be" in client.get("/console/trial/review/?status=x", follow=True).text
    assert "from 1 to 100" in decide(client, verdict="accept").text
    damaged = client.post("/console/trial/review/decide", {"recording": "x"}, follow=True)
    assert "form was damaged" in damaged.text


def test_lost_audio_is_an_outage(client, campaign, app):
    client.force_login(make_staff(campaign, "reviewer"))
    lost = measured(app.speaker, 5)
    assert client.get(f"/console/trial/recordings/{lost.uuid}/audio").status_code == 503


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
            decide(client, held, slug=slug, verdict="accept")
    assert not held.decisions.exists()
