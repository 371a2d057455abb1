from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from collector.releases import access, recalls
from collector.releases.models import AccessRequest, Archive, Download
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import finished_archive, make_speaker, make_take

LIST = "/console/trial/releases/"
PAGE, PUBLIC = f"{LIST}1/", "/releases/trial/1/"
ASKING = {"name": "A <b>Lab", "email": "lab@example.org", "purpose": "ASR", "agrees": "on"}


@pytest.fixture
def console(campaign, client):
    client.force_login(make_staff(campaign, "coordinator", "lead@example.org"))
    return client


@pytest.fixture
def archive(campaign, speaker):
    make_take(speaker)
    make_take(speaker)
    return finished_archive(campaign)


def body(response):
    return b"".join(response.streaming_content)


def test_a_release_is_made_in_the_background(campaign, speaker, console):
    make_take(speaker)
    make_take(make_speaker(campaign, "male"))
    chosen = {"layout": "nemo", "form": "pieces", "profile": "gender=female"}
    waiting = console.post(LIST, chosen, follow=True)
    assert "Waiting to start" in waiting.text
    assert waiting["Refresh"]
    run_jobs()
    done = console.get(PAGE)
    assert "Download trial-1.0-nemo-pieces.tar" in done.text
    assert "1 outside the chosen gender" in done.text
    assert "Refresh" not in done
    assert "Release 1.0" in console.get(LIST).text


def test_a_stopped_release_shows_its_cause_and_can_be_discarded(campaign, console):
    assert "has no recordings" in finished_archive(campaign).error
    assert "has no recordings" in console.get(PAGE).text
    console.post(f"{PAGE}change", {"action": "discard"})
    assert not campaign.releases.exists()


def test_a_final_release_stays_and_takes_each_layout_once(archive, console):
    def change(**fields):
        return console.post(f"{PAGE}change", fields, follow=True).text

    assert "is final" in change(action="discard")
    assert "already" in change(action="build", layout="wav", form="whole")
    assert "not a format" in change(action="build", layout="mp9", form="whole")
    assert "Waiting to start" in change(action="build", layout="kaldi", form="whole")


def test_downloads_resume_and_are_recorded(archive, console):
    url = f"{PAGE}archives/{archive.pk}"
    console.head(url)
    assert not Download.objects.exists()
    whole = body(console.get(url))
    rest = console.get(url, headers={"Range": "bytes=1000-"})
    assert (len(whole), rest.status_code, body(rest)) == (archive.size, 206, whole[1000:])
    assert [download.who for download in Download.objects.all()] == ["lead@example.org"]


def test_a_withdrawal_ends_downloads_and_names_who_has_a_copy(campaign, archive, console):
    url = f"{PAGE}archives/{archive.pk}"
    begun = console.get(url)
    recalls.remove_recordings(campaign, [campaign.recordings.first().pk])
    assert console.get(url).status_code == 410
    assert body(begun) == b""
    run_jobs()
    body(console.get(f"{PAGE}archives/{Archive.objects.get(state='ready').pk}"))
    page = console.get(PAGE)
    assert "Withdrawn: 1 recording" in page.text
    assert [(d.who, d.archive) for d in page.context["to_chase"]] == [("lead@example.org", archive)]


def test_an_approved_request_gets_a_link_that_expires(archive, console, monkeypatch):
    stranger = Client()
    assert stranger.get(PUBLIC).status_code == 404
    console.post(f"{PAGE}change", {"action": "open"})
    assert "CC BY 4.0" in stranger.get(PUBLIC).text
    assert "was sent" in stranger.post(PUBLIC, ASKING, follow=True).text
    asked = AccessRequest.objects.get()
    assert access.link_key(asked) is None

    page = console.post(f"{PAGE}change", {"action": f"approve:{asked.pk}"}, follow=True)
    [(_asked, link)] = page.context["requests"]
    assert "A &lt;b&gt;Lab" in page.text
    assert archive.title in stranger.get(link).text
    assert len(body(stranger.get(f"{link}{archive.pk}"))) == archive.size
    assert Download.objects.get().request == asked
    other = finished_archive(archive.release.campaign)
    assert stranger.get(f"{link}{other.pk}").status_code == 404
    assert stranger.get(f"/download/{asked.pk}-{'0' * 32}/").status_code == 404

    later = timezone.now() + timedelta(days=access.LINK_DAYS, minutes=1)
    with monkeypatch.context() as patched:
        patched.setattr(timezone, "now", lambda: later)
        assert stranger.get(f"{link}{archive.pk}").status_code == 404
    console.post(f"{PAGE}change", {"action": f"refuse:{asked.pk}"})
    assert stranger.get(link).status_code == 404
