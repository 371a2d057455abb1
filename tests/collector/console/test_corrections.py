"""Correcting a stimulus's words, audio and limits on its page."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collector.campaigns import languages, pool
from stimuli.translations import starter_questions
from tests.support.clips import speech
from tests.support.districts import make_field_campaign, profile
from tests.support.factories import App

pytestmark = pytest.mark.usefixtures("coordinator")


@pytest.fixture
def campaign(db):
    return make_field_campaign(size=0)


@pytest.fixture
def page_of(campaign, tmp_path):
    def add(sheet):
        (path := tmp_path / "stimuli.csv").write_text(sheet)
        pool.add_source(campaign, None, path)
        return f"/console/trial/pool/{campaign.pool.get(replaced_by=None).pk}/"

    return add


def offered(campaign, *place, **changes):
    return App(campaign, **profile(*place, **changes)).get("stimuli")


def audio():
    return {"action": "audio", "audio": SimpleUploadedFile("question.webm", speech(1))}


@pytest.mark.parametrize(("kind", "kept"), [("question", "We go."), ("sentence", "We og.")])
def test_earlier_takes_follow_a_question_but_not_a_sentence(client, campaign, page_of, kind, kept):
    page = page_of(sheet := f"{kind},language\nWe og.,hi")
    early, late = App(campaign, **profile()), App(campaign, **profile())
    [stimulus] = late.offered()
    early.send(speech(1), stimulus)
    client.post(page, {"action": "correct", "text": "We go."})
    late.send(speech(2), stimulus)  # It waited on a phone.
    page_of(sheet)
    assert [take.stimulus.text for take in campaign.recordings.all()] == [kept, kept]
    assert (early.offered(), late.offered()) == ([], [])
    assert [it["text"] for it in offered(campaign)] == ["We go."]


def test_a_question_gets_audio_and_loses_it(client, campaign, page_of):
    client.post(page := page_of("question,language\nWhy?,hi"), audio())
    assert client.get(offered(campaign)[0]["audio"])["Content-Type"] == "audio/mpeg"
    client.post(page, {"action": "no audio"})
    assert offered(campaign)[0]["audio"] is None


def test_new_limits_never_leave_a_question_for_nobody(client, campaign, page_of):
    page = page_of("question,language\nWhy?,hi")
    assert 'name="language"' not in client.get(page).text
    client.post(page, {"action": "limit", "language": "bn", "limit-district": "Pune"})
    assert (len(offered(campaign)), len(offered(campaign, "maharashtra", "pune"))) == (0, 1)


def test_a_starter_question_changes_only_where_it_has_one_language(client, campaign, page_of):
    page = page_of(f'question\n"{starter_questions()[0]}"')
    entry = campaign.pool.values_list("stimulus__text", "audio").filter(replaced_by=None)
    assert "Correct it" not in client.get(page).text
    for change in ({"action": "correct", "text": "क्यों?"}, audio()):
        client.post(page, change)
    assert entry.get() == (starter_questions()[0], "")

    languages.remove(campaign.languages.get(code="bn"), None)
    assert "just as you write it" in client.get(page).text
    client.post(page, {"action": "correct", "text": "क्यों?"})
    assert entry.get() == ("क्यों?", "")
