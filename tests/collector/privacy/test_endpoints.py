import io
import json
import zipfile

import pytest
from rest_framework.test import APIClient

from accounts.models import User
from collector.campaigns.models import Speaker
from collector.checks.models import Draft
from collector.core.storage import files
from collector.privacy import withdrawal
from collector.recordings import decisions
from collector.recordings.merges import merge
from collector.recordings.models import Recording
from tests.support.clips import speech
from tests.support.factories import App, make_staff, measured
from tests.support.pay import give_details


def unzipped(response):
    assert (response.status_code, response["Content-Type"]) == (200, "application/zip")
    with zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_download_holds_everything_and_nobody_else(campaign, coordinator):
    app, other = App(campaign, name="নমুনা"), App(campaign, name="Someone Else")
    first, second, theirs = app.send(speech(1)), app.send(speech(6)), other.send(speech(2))
    second.flags.create(name="duplicate", holds=True, evidence={"of": str(theirs.uuid)})
    Draft.objects.create(recording=first, model="given", text="A red kite", pieces=[])
    decisions.decide(campaign, [second], coordinator, "reject", "reading")
    give_details(app.speaker, "own@bank")
    merge(other.speaker, app.speaker)

    found = unzipped(app.client.get(f"{app.url}/data", HTTP_ACCEPT="application/zip"))
    assert found.pop(f"audio/{first.uuid}.webm") == speech(1)
    assert found.pop(f"audio/{second.uuid}.m4a") == speech(6)
    assert sorted(found) == ["index.html", "pay.json", "profile.json", "recordings.json"]
    (profile,), (one, two) = json.loads(found["profile.json"]), json.loads(found["recordings.json"])
    assert (profile["name"], profile["consents"][0]["text"]) == ("নমুনা", "I agree.")
    assert profile["payment_details"][0]["masked"] == "••••@bank"
    assert b"own@bank" not in b"".join(found.values())
    assert one["machine_draft"]["text"] == "A red kite"
    assert (two["flags"][0]["name"], two["decisions"][0]["verdict"]) == ("duplicate", "reject")
    assert str(theirs.uuid).encode() not in found["recordings.json"]
    assert "pay.json" not in unzipped(other.client.get(f"{other.url}/data"))
    assert other.client.get(f"{app.url}/data").status_code == 404


def test_a_late_take_is_refused_for_good(app):
    stimulus, take = app.offered()[0], app.send(speech(1))
    assert app.post("withdrawal").json() == {"pay_link": None}
    assert not User.objects.exists()
    for uuid in (take.uuid, None):
        late = app.put(speech(1), stimulus, uuid)
        assert (late.status_code, late.json()["code"]) == (410, "deleted")
    assert app.post("withdrawal").json()["code"] == "withdrawn"
    assert not Recording.objects.exists()


def test_a_take_on_its_way_in_during_the_withdrawal_is_erased(app, monkeypatch):
    save = files.save

    def save_and_withdraw(name, content):
        save(name, content)
        withdrawal.withdraw(app.speaker, Speaker.objects.all())

    monkeypatch.setattr(files, "save", save_and_withdraw)
    assert app.put(speech(1)).status_code == 410
    assert not Recording.objects.exists()


def test_a_speaker_withdraws_only_what_is_theirs(campaign):
    app = App(campaign)
    same_person, same_phone = App(campaign, app.client), App(campaign, app.client)
    stranger = App(campaign)
    for merged in (same_person, stranger):
        merge(merged.speaker, app.speaker)
    assert stranger.client.post(f"{app.url}/withdrawal").status_code == 404
    assert app.post("withdrawal").status_code == 200
    assert set(campaign.speakers.filter(withdrawn_at=None)) == {
        same_phone.speaker,
        stranger.speaker,
    }
    assert same_phone.get("progress")["recordings"] == 0


def test_whoever_is_owed_gets_a_link_to_give_details(app, client):
    measured(app.speaker, 300)
    link = app.post("withdrawal").json()["pay_link"]
    assert "Earned with erased recordings" in client.get(link).text


@pytest.mark.parametrize("role", ["coordinator", "reviewer", "volunteer"])
def test_of_the_staff_only_a_coordinator_may(app, campaign, role):
    app.send(speech(1))
    staff = APIClient()
    staff.force_login(make_staff(campaign, role))
    url, status = (
        f"/api/v1/campaigns/trial/speakers/{app.id}",
        200 if role == "coordinator" else 404,
    )
    assert staff.get(f"{url}/data").status_code == status
    assert staff.post(f"{url}/withdrawal").status_code == status
    assert Recording.objects.exists() == (status == 404)


def test_the_coordinators_page(app, campaign, coordinator, client):
    first, second = app.send(speech(1)), app.send(speech(2))
    client.force_login(coordinator)
    page = f"/console/trial/speakers/{app.speaker.pk}/"
    client.post(f"{page}act", {"action": "erase", "take": first.pk})
    found = unzipped(client.post(f"{page}act", {"action": "download"}))
    assert [name for name in found if "/" in name] == [f"audio/{second.uuid}.webm"]
    shown = client.post(f"{page}act", {"action": "withdraw"}, follow=True).text
    assert "Withdrew" in shown
    assert "Test Speaker" not in shown
    assert campaign.audit.filter(user=coordinator, speaker=app.speaker).count() == 3
