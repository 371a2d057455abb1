"""Each speaker is offered only what is meant for them, in the campaign's mix."""

from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collector.campaigns import pool
from tests.support.clips import speech
from tests.support.districts import make_field_campaign, profile
from tests.support.factories import App, make_staff, run_jobs
from tests.support.signed_in import signed_in

SHEET = """kind,text,language,district
question,For all?,,
question,In Hindi?,Hindi,
question,In Pune?,,Pune
question,In Bengali and two districts?,bn,Patna; Pune
sentence,Read in Hindi.,hi,
sentence,Read in Bengali.,bn,
"""
PAGE = "/console/trial/pool/"


@pytest.fixture
def campaign(db, tmp_path):
    campaign = make_field_campaign()
    campaign.pool.all().delete()
    assert load(campaign, tmp_path, SHEET).problems == []
    return campaign


@pytest.fixture
def console(campaign):
    return signed_in(make_staff(campaign, "coordinator"))


def load(campaign, folder, text, name="stimuli.csv"):
    (folder / name).write_text(text)
    return pool.add_source(campaign, None, folder / name)


def texts(app):
    return {each["text"] for each in app.get("stimuli?count=60")}


def entry(campaign, text):
    return campaign.pool.get(stimulus__text=text)


def test_language_and_district_limit_what_is_offered_and_taken(campaign):
    hindi = App(campaign, **profile())
    bengali = App(campaign, **profile("maharashtra", "pune", language="bn"))
    assert texts(hindi) == {"For all?", "In Hindi?", "Read in Hindi."}
    assert texts(bengali) == {
        "For all?",
        "In Pune?",
        "In Bengali and two districts?",
        "Read in Bengali.",
    }
    refused = hindi.put(speech(1), entry(campaign, "In Pune?").stimulus_id)
    assert refused.json()["code"] == "unknown_stimulus"


def test_a_take_that_waited_on_a_phone_outlives_a_new_limit(campaign, console):
    app, limited = App(campaign, **profile()), entry(campaign, "For all?")
    assert "For all?" in texts(app)
    console.post(f"{PAGE}{limited.pk}/", {"action": "limit", "limit-district": "Pune"})
    assert "For all?" not in texts(app)
    assert app.put(speech(1), limited.stimulus_id).status_code == 201


def test_bad_rows_are_named_and_the_rest_go_in(campaign, tmp_path):
    rows = "sentence,language,district\nNo language.,,\nTamil.,ta,\nWhere?,hi,Aurangabad\nGood.,hi,"
    report = load(campaign, tmp_path, rows, "more.csv")
    causes = ["needs its language", "not one of this campaign's", "Several choices"]
    assert all(it in str(problem) for it, problem in zip(causes, report.problems, strict=True))
    assert report.added == 1


def test_the_mix_holds_from_the_first_offers(campaign, console, tmp_path):
    rows = [f"{kind},Number {n}.,hi" for kind in ("question", "sentence") for n in range(20)]
    load(campaign, tmp_path, "\n".join(["kind,text,language", *rows]), "many.csv")

    def kinds():
        return Counter(it["kind"] for it in App(campaign, **profile()).get("stimuli?count=10"))

    assert kinds() == {"question": 8, "sentence": 2}
    console.post("/console/trial/settings/pool/", {"mix": "", "questions": 2, "sentences": 3})
    assert kinds() == {"question": 4, "sentence": 6}


def test_a_corrected_question_takes_its_takes_but_a_sentence_keeps_what_was_read(campaign, console):
    app, ids = App(campaign, **profile()), {}
    for old, new in [("In Hindi?", "In Hindi, please?"), ("Read in Hindi.", "Read it in Hindi.")]:
        ids[old] = (found := entry(campaign, old)).stimulus_id
        console.post(f"{PAGE}{found.pk}/", {"action": "correct", "text": new})
    assert texts(app) == {"For all?", "In Hindi, please?", "Read it in Hindi."}
    waited = [app.send(speech(number), pk) for number, pk in enumerate(ids.values(), 1)]
    assert [it.stimulus.text for it in waited] == ["In Hindi, please?", "Read in Hindi."]
    assert texts(app) == {"For all?"}
    assert (
        waited[1].stimulus.sentence_key
        == entry(campaign, "Read it in Hindi.").stimulus.sentence_key
    )


def test_a_question_gets_audio_and_loses_it(campaign, console):
    app, page = App(campaign, **profile()), f"{PAGE}{entry(campaign, 'For all?').pk}/"

    def audio():
        return [it["audio"] for it in app.get("stimuli") if it["audio"]]

    bad = {"action": "audio", "audio": SimpleUploadedFile("q.mp3", b"no audio")}
    assert "cannot be used" in console.post(page, bad, follow=True).text
    console.post(page, {"action": "audio", "audio": SimpleUploadedFile("q.webm", speech(1))})
    [path] = audio()
    console.post(page, {"action": "no audio"})
    assert (audio(), app.client.get(path)["Content-Type"]) == ([], "audio/mpeg")


def test_running_out_ends_only_with_something_that_is_theirs(campaign, console):
    app = App(campaign, **profile())
    for stimulus in app.offered():
        app.post("skips", stimulus=stimulus)
    assert app.offered() == []
    for language, has_run_out in [("bn", True), ("hi", False)]:
        upload = SimpleUploadedFile("new.txt", f"New in {language}?".encode())
        console.post("/console/trial/settings/pool/", {"source": upload, "language": language})
        run_jobs()
        assert bool(app.speaker.ran_out_at) == has_run_out


def test_the_pool_is_searched_and_says_whom_each_is_for(console):
    def found(query):
        return {it.stimulus.text for it in console.get(f"{PAGE}?{query}").context["page"]}

    assert (
        found("words=read&language=bn")
        == found("kind=sentence&words=bengali")
        == {"Read in Bengali."}
    )
    assert "Bengali · Patna; Pune" in console.get(f"{PAGE}?words=two").text
