"""Whom imported stimuli are for, as sources, languages and choices change."""

import io

import pytest
from openpyxl import Workbook
from PIL import Image
from rest_framework.test import APIClient

from collector.campaigns import configuration, corrections, languages, pool, quota_settings
from collector.campaigns.question_settings import set_questions
from collector.checks import speaker_languages
from collector.core.refusals import Refusal
from tests.support.clips import speech
from tests.support.districts import SHEET, asked, join, make_field_campaign, profile
from tests.support.factories import App, make_staff


@pytest.fixture
def campaign(db):
    return make_field_campaign(size=0)


@pytest.fixture
def load(campaign, tmp_path):
    def run(text, name="stimuli.csv", **options):
        (tmp_path / name).write_text(text)
        return pool.add_source(campaign, None, tmp_path / name, **options)

    return run


def texts(campaign, *place, **changes):
    return [
        it["text"] for it in App(campaign, **profile(*place, **changes)).get("stimuli?count=60")
    ]


def picture(folder):
    folder.mkdir()
    Image.new("RGB", (400, 300), "red").save(folder / "a.jpg")
    return folder


def test_nobody_joins_in_a_language_until_it_has_a_consent(campaign, load, coordinator):
    load("question\nWhy?")
    configuration.change_consent(campaign, None, {"hi": "हाँ", "bn": "হ্যাঁ"}, text="")
    languages.add(campaign, None, "mr")
    described = APIClient().get("/api/v1/campaigns/trial").json()
    assert [it["is_full"] for it in described["languages"]] == [False, False, True]
    assert join(language="mr", consent_version=2).status_code == 403
    assert "consent text for Marathi" in coordinator.get("/console/trial/").text
    configuration.change_consent(campaign, None, {"mr": "होय"})
    assert join(language="mr", consent_version=3).status_code == 201


def test_a_language_cannot_take_anothers_code(campaign):
    with pytest.raises(Refusal, match="The code of Marathi is mr, not en, which is English"):
        languages.add(campaign, None, "en", "Marathi")


def test_respelling_a_district_that_has_stimuli_is_asked_about(campaign, load):
    set_questions(campaign, None, asked(SHEET + b"Bihar,Muzafarpur,,\n"))
    load("question,district\nLitchis?,Muzafarpur")
    with pytest.raises(Refusal, match="a new spelling"):
        set_questions(campaign, None, asked(SHEET + b"Bihar,Muzaffarpur,,\n"))


@pytest.mark.parametrize(
    ("first", "then", "hindi", "bengali"),
    [("hi", "bn", 0, 1), ("hi", "any", 1, 1), ("hi;bn", "bn", 0, 1), ("any", "hi", 1, 0)],
)
def test_importing_again_corrects_the_language(campaign, load, first, then, hindi, bengali):
    for language in (first, then):
        load(f'question,language\nWhy?,"{language}"')
    assert [len(texts(campaign, language=it)) for it in ("hi", "bn")] == [hindi, bengali]
    again = load(f"question,language\nWhy?,{then}")
    assert (again.added, again.changed) == (0, 0)


def test_a_question_for_one_language_and_for_any_is_offered_once(campaign, load):
    [problem] = load("question,language\nWhy?,hi\nWhy?,").problems
    assert "also listed for any language" in problem.reason
    assert texts(campaign) == ["Why?"]


def test_each_language_needs_something_that_earns(campaign, load, tmp_path):
    campaign.terms.update(qualifying_pay=100)
    pool.add_source(campaign, None, picture(tmp_path / "p"), language="hi")
    assert configuration.steps_before_opening(campaign) == [
        "Add pictures or questions for Bengali."
    ]
    load("sentence,language\nRead.,bn\nRead this.,hi")
    assert "earn their pay in Bengali." in configuration.steps_before_opening(campaign)[0]
    load("question\nWhy?", "more.csv")
    assert configuration.steps_before_opening(campaign) == []
    with pytest.raises(Refusal, match="earn their pay in Hindi, Bengali"):
        pool.set_mix(campaign, None, {"sentences": 1})
    assert campaign.mix == {}


def test_a_waiting_sentence_keeps_its_language(campaign, load):
    load("sentence,language\nमैं घर जाता हूँ।,hi")
    app = App(campaign, **profile())
    [stimulus] = app.offered()
    speaker_languages.correct(app.speaker, "bn", make_staff(campaign, "coordinator"))
    assert app.send(speech(1), stimulus).language == "hi"


def test_a_misspelt_limit_beside_captions_is_reported(campaign, tmp_path):
    folder = picture(tmp_path / "p")
    (folder / "pictures.csv").write_text("picture,caption,District name\na.jpg,A temple,Pune\n")
    notes = pool.add_source(campaign, None, folder).notes
    assert notes == ["Columns of pictures.csv not used: District name."]


def test_a_question_with_the_key_subject_limits(campaign, load):
    set_questions(campaign, None, [{"label": "Subject", "choices": ["Law", "Physics"]}])
    load("question,subject\nWhat is a tort?,Law")
    assert [len(texts(campaign, answers={"subject": it})) for it in ("law", "physics")] == [1, 0]


def test_two_recordings_of_one_question_are_reported(load, tmp_path):
    for number, name in enumerate(["patna", "pune"], 1):
        (tmp_path / f"{name}.webm").write_bytes(speech(number))
    report = load("question,district,audio\nWhy?,Patna,patna.webm\nWhy?,Pune,pune.webm")
    assert "line 3 gives the same question other audio" in str(report.problems[0])


def test_a_corrected_code_outlives_a_second_source(campaign, tmp_path):
    pool.add_source(campaign, None, picture(tmp_path / "hindi"), language="hi")
    languages.change(campaign.languages.get(code="hi"), None, code="hi-IN")
    pool.add_source(campaign, None, picture(tmp_path / "bengali"), language="bn")
    assert len(texts(campaign, language="hi-IN")) == 1


def test_a_text_list_among_pictures_is_read(campaign, tmp_path):
    folder = picture(tmp_path / "p")
    (folder / "sentences.txt").write_text("मैं घर जाता हूँ।\n")
    assert pool.add_source(campaign, None, folder, language="hi").added == 2


def live(campaign):
    return sorted(campaign.pool.filter(retired=False).values_list("language", flat=True))


@pytest.mark.parametrize(
    "steps",
    [
        "hi;bn bn hi;bn",
        "hi;bn hi;mr",
        "hi bn hi;bn",
        "hi;bn any hi;bn",
        "any hi bn any bn hi;bn",
        "hi any bn hi",
        "bn any hi;bn",
        "bn hi hi;bn mr hi;bn;mr",
    ],
)
def test_the_pool_has_the_languages_that_the_sheet_last_named(campaign, load, steps):
    languages.add(campaign, None, "mr")
    for step in steps.split():
        load(f'question,language\nWhy?,"{step}"')
    assert live(campaign) == sorted(step.split(";"))


def test_an_unchanged_sheet_does_not_retire_a_correction(campaign, load):
    sheet = "question,language\nWht do you eat?,hi\nWhat do you eat?,bn"
    load(sheet)
    corrections.correct(campaign.pool.get(language="hi"), None, "What do you eat?")
    load(sheet)
    assert live(campaign) == ["bn", "hi"]


@pytest.mark.parametrize("batch", [1, 500])
@pytest.mark.parametrize(
    "steps",
    [
        "hi edit bn",
        "hi edit any",
        "any edit hi any",
        "hi edit bn any hi",
        "hi edit bn mr bn",
        "hi bn edit hi",
        "hi edit bn;mr",
        "any edit hi;bn",
        "hi bn edit hi;mr",
    ],
)
def test_a_question_that_changes_language_keeps_its_edits(
    campaign, load, monkeypatch, batch, steps
):
    monkeypatch.setattr(pool, "BATCH", batch)
    languages.add(campaign, None, "mr")
    for step in steps.split():
        if step == "edit":
            offered = campaign.pool.filter(retired=False)
            corrections.correct(offered.get(stimulus__text="Wht?"), None, "What?")
            pool.set_retired(campaign, None, offered.filter(stimulus__text="Bad?"), True)
        else:
            load(sheet := f'question,language\nWht?,"{step}"\nBad?,"{step}"')
    again = load(sheet)
    assert (again.added, again.changed) == (0, 0)
    left = campaign.pool.filter(retired=False).values_list("stimulus__text", "language")
    last = steps.split()[-1].removeprefix("any")
    assert sorted(left) == [("What?", language) for language in sorted(last.split(";"))]


@pytest.mark.parametrize(
    ("steps", "offered"),
    [
        ("hi retire bn restore hi", ["hi"]),
        ("hi retire bn hi", []),
        ("hi;bn retire bn hi;bn", ["bn"]),
    ],
)
def test_a_language_that_returns_is_retired_as_was_last_chosen(campaign, load, steps, offered):
    for step in steps.split():
        if step in ("retire", "restore"):
            entries = campaign.pool.filter(language="hi" if step == "retire" else "bn")
            pool.set_retired(campaign, None, entries, step == "retire")
        else:
            load(f'question,language\nWhy?,"{step}"')
    assert live(campaign) == offered


@pytest.mark.parametrize("steps", ["any", "bn hi;bn", "any hi;bn", "bn any", "bn any hi"])
def test_a_change_of_language_offers_nobody_what_they_have_answered(campaign, load, steps):
    load("question,language\nWhy?,hi")
    (app := App(campaign, **profile())).send(speech(1))
    for step in steps.split():
        load(f'question,language\nWhy?,"{step}"')
    assert app.offered() == []
    assert texts(campaign, language="hi" if step == "hi" else "bn") == ["Why?"]


def test_audio_and_waiting_takes_stay_with_their_language(campaign, load, tmp_path):
    (tmp_path / "hi.webm").write_bytes(speech(1))
    load(hindi := "question,sentence,language,audio\nWhy?,,hi,hi.webm\n,We go.,hi,")
    app = App(campaign, **profile())
    [sentence] = [it["id"] for it in app.get("stimuli") if it["kind"] == "sentence"]
    spoken = campaign.pool.filter(retired=False).exclude(audio="")
    load("question,sentence,language\nWhy?,,bn\n,We go.,bn")
    assert (spoken.count(), app.send(speech(2), sentence).language) == (0, "hi")
    load(hindi)
    assert spoken.get().language == "hi"


def test_a_further_language_is_not_retired_with_another(campaign, load):
    languages.add(campaign, None, "mr")
    load('question,language\nWhy?,"hi;bn"')
    pool.set_retired(campaign, None, campaign.pool.filter(language="hi"), True)
    load('question,language\nWhy?,"bn;mr"')
    assert live(campaign) == ["bn", "mr"]


def book(rows, *merges):
    sheet = (workbook := Workbook()).active
    for row in rows:
        sheet.append(row)
    for cells in merges:
        sheet.merge_cells(cells)
    workbook.save(out := io.BytesIO())
    return out.getvalue()


def test_a_two_row_header_is_no_sentence(campaign, tmp_path):
    rows = [["Sentence", "Checked", None], [None, "by", "on"], ["I go home.", "Asha", "Monday"]]
    (path := tmp_path / "s.xlsx").write_bytes(book(rows, "A1:A2", "B1:C1"))
    pool.add_source(campaign, None, path, language="hi")
    assert list(campaign.pool.values_list("stimulus__text", flat=True)) == ["I go home."]


def test_a_merged_kind_holds_for_each_of_its_rows(campaign, tmp_path):
    rows = [["kind", "prompt"], ["sentence", "I go home."], [None, "She sings."]]
    (path := tmp_path / "s.xlsx").write_bytes(book(rows, "A2:A3"))
    pool.add_source(campaign, None, path, language="hi")
    assert list(campaign.pool.values_list("kind", flat=True)) == ["sentence", "sentence"]


def test_a_merged_numeric_answer_does_not_become_any(campaign, tmp_path):
    set_questions(campaign, None, [{"label": "Ward", "choices": ["12", "13"]}])
    rows = [["ward", "question"], [12, "Why?"], [None, "How?"]]
    (path := tmp_path / "s.xlsx").write_bytes(book(rows, "A2:A3"))
    pool.add_source(campaign, None, path)
    assert not campaign.pool.filter(audience=None).exists()


def test_a_merged_total_typed_as_text_is_not_repeated(campaign):
    rows = [["district", "gender", "speakers"], ["Patna", "female", "100"], [None, "male", None]]
    with pytest.raises(Refusal, match="line 3"):
        quota_settings.read_quota_sheet(campaign, "q.xlsx", book(rows, "A2:A3", "C2:C3"))


@pytest.mark.parametrize("label", ["Hobby", "Education"])
def test_captions_are_read_alike_whatever_the_profile_asks(campaign, tmp_path, label):
    set_questions(campaign, None, [{"label": label, "choices": ["One", "Two"]}])
    folder = picture(tmp_path / "p")
    (folder / "captions.csv").write_text("image,caption\na,A temple\na,A wall\n")
    report = pool.add_source(campaign, None, folder)
    assert (campaign.pool.get().stimulus.captions, report.problems) == (["A temple", "A wall"], [])
