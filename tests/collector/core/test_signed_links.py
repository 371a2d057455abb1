import io
import tarfile
import time

import pytest
import requests

from collector.core.storage import bucket
from collector.recordings import playback
from collector.releases.models import Download
from tests.support.clips import speech
from tests.support.factories import App, make_staff
from tests.support.releases import finished_archive, licensed, make_speaker, make_take


@pytest.fixture
def address(use_bucket, app):
    use_bucket()
    return f"{app.url}/recordings/{app.send(speech(1)).uuid}/audio"


def test_only_its_owner_gets_a_link_and_only_the_link_opens_the_bucket(campaign, app, address):
    assert App(campaign).client.get(address).status_code == 404
    link = app.client.get(address)["Location"]
    assert requests.get(link).content == speech(1)
    assert requests.get(link, headers={"Range": "bytes=4-9"}).content == speech(1)[4:10]
    assert requests.get(link.partition("?")[0]).status_code == 403


def test_a_link_expires(app, address, monkeypatch):
    monkeypatch.setattr(bucket, "LINK_LIFE_S", 1)
    link = app.client.get(address)["Location"]
    time.sleep(2)
    assert requests.get(link).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Mode": "cors"},
        {"Sec-Fetch-Mode": "no-cors", "Sec-Fetch-Dest": "audio"},
        {"User-Agent": "Mozilla/5.0 (iPhone; CPU iPhone OS 15_8 like Mac OS X) Safari/604.1"},
    ],
)
def test_a_browser_gets_the_bytes_with_no_redirect(app, address, headers):
    answer = app.client.get(address, headers=headers | {"Range": "bytes=-10"})
    assert (answer.status_code, answer.getvalue()) == (206, speech(1)[-10:])


def test_a_player_that_says_nothing_of_itself_gets_the_bytes(app, address, client):
    client.force_login(app.speaker.user)
    assert client.get(address).getvalue() == speech(1)


def test_only_a_player_gets_the_rest_of_a_file_in_pieces(app, address, monkeypatch):
    monkeypatch.setattr(playback, "PLAYER_BYTES", 100)
    asked = {"Sec-Fetch-Mode": "no-cors", "Range": "bytes=50-"}
    assert app.client.get(address, headers=asked).getvalue() == speech(1)[50:]
    answer = app.client.get(address, headers=asked | {"Sec-Fetch-Dest": "audio"})
    assert answer.getvalue() == speech(1)[50:150]
    assert answer["Content-Range"] == f"bytes 50-149/{len(speech(1))}"


def test_a_bucket_that_browsers_cannot_reach_is_streamed(app, address, use_bucket):
    use_bucket(public_endpoint="none")
    assert app.client.get(address).getvalue() == speech(1)


def test_a_release_is_built_in_the_bucket_and_its_download_recorded(use_bucket, campaign, client):
    use_bucket()
    licensed(campaign)
    make_take(make_speaker(campaign))
    archive = finished_archive(campaign)
    client.force_login(make_staff(campaign, "coordinator"))
    path = f"/console/trial/releases/1/archives/{archive.pk}"
    answer = requests.get(client.get(path)["Location"])
    assert f"{archive.title}.tar" in answer.headers["Content-Disposition"]
    with tarfile.open(fileobj=io.BytesIO(answer.content)) as tar:
        names = tar.getnames()
    assert sum(name.endswith(".wav") for name in names) == 1
    assert Download.objects.count() == 1
