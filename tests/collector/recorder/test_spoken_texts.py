import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from qc.audio.decode import decode
from qc.rules import Rules
from tests.support.clips import speech
from tests.support.factories import make_staff


def test_a_coordinator_adds_and_removes_a_spoken_consent(client, campaign):
    def upload(**fields):
        return client.post(
            "/console/trial/settings/spoken/", {"text": "consent"} | fields, follow=True
        )

    def path():
        return client.get("/api/v1/campaigns/trial").json()["consent"]["audio"]

    client.force_login(make_staff(campaign, "coordinator"))
    assert "note warn" in upload(audio=SimpleUploadedFile("a.mp3", b"words")).text
    assert path() is None
    upload(audio=SimpleUploadedFile("a.m4a", speech(6)))
    assert path() in client.get("/c/trial/").text
    heard, sent = (
        decode(io.BytesIO(a), Rules()) for a in (client.get(path()).getvalue(), speech(6))
    )
    assert len(heard) == pytest.approx(len(sent), abs=3200)
    upload()
    assert path() is None
