import html

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collector.campaigns import coverage, india, languages, questions
from collector.campaigns.choices import ChoiceFinder
from collector.campaigns.question_settings import set_questions
from collector.campaigns.quota_settings import set_quotas
from collector.core.refusals import Refusal
from collector.ingest.profiles import match_answers
from collector.releases import profiles
from tests.collector.console.posts import submit
from tests.support.districts import SHEET, asked, join, make_field_campaign
from tests.support.factories import PROFILE, App, make_staff
from tests.support.signed_in import signed_in

STEP = "/console/trial/settings/profile/"


@pytest.fixture
def field(db):
    return make_field_campaign()


@pytest.fixture
def client(coordinator):
    return coordinator


def keys(campaign):
    campaign.refresh_from_db()
    return [question["key"] for question in campaign.questions]


def save(client, **fields):
    page = submit(client, STEP, **{f"form-{name[1]}-{name[3:]}": it for name, it in fields.items()})
    return html.unescape(page.text)


def test_a_respelt_choice_is_the_same_group(client, campaign, app):
    set_quotas(campaign, None, [{"home_state": "goa", "speakers": 1}])
    lines = client.get(STEP).context["rows"][1]["choices"].value()
    retyped = save(client, q1_choices=lines.replace("Goa [goa]", "Goaa"))
    assert "Is “Goaa” a new spelling of “Goa”" in retyped
    assert "Saved." in save(client, q1_choices=lines.replace("Goa", "Goa State"), q1_label="State")
    assert keys(campaign)[1] == "home_state"
    assert coverage.summary(campaign).full == 1
    assert questions.labels(campaign)["home_state", "goa"] == "State: Goa State"
    assert profiles.profiles_of(campaign, [app.speaker])[app.speaker.pk]["home_state"] == "goa"
    assert "reworded “Goa” to “Goa State”" in campaign.audit.latest("pk").summary


def test_a_removed_choice_keeps_its_answers_and_gets_its_quota_back(campaign, app):
    set_quotas(campaign, None, [{"home_state": "goa", "speakers": 1}])
    fewer = india.questions()
    fewer[1]["choices"] = ["Assam"]
    set_questions(campaign, None, fewer)
    assert coverage.summary(campaign).cells == 0
    assert profiles.profiles_of(campaign, [app.speaker])[app.speaker.pk]["home_state"] == "goa"
    assert ("Home state", "Goa") in questions.answers_in_words(app.speaker)
    set_questions(campaign, None, india.questions())
    assert (coverage.summary(campaign).full, campaign.former_questions) == (1, [])


def test_a_question_typed_over_another_gets_its_own_key(client, campaign, app):
    assert "It was “Year of study”" in save(client, q0_label="Occupation")
    save(client, q0_label="Occupation", q0_choices="Farmer\nTeacher")
    save(client, q2_label="Mother tongue", q2_same="yes")
    save(client, q1_label="Where you work", q1_same="no")
    assert keys(campaign) == ["occupation", "where_you_work", "native_language"]
    assert app.speaker.answers == PROFILE["answers"]


def test_a_key_is_asked_for_and_never_reused(client, campaign):
    assert "“जिला” needs a key" in save(client, q3_label="जिला")
    save(client, q3_label="जिला", q3_key="zila", q3_choices="पुणे\r\n\r\nपटना\r\nपुणे")
    App(campaign, answers=PROFILE["answers"] | {"zila": "पुणे"})
    assert "must keep the key zila" in save(client, q3_key="district")
    save(client, q3_DELETE="on")
    assert "holds the answers to “जिला”" in save(client, q3_label="गाँव", q3_key="zila")
    save(client, q3_label="जिला", q3_choices="पुणे")
    assert keys(campaign)[3:] == ["zila"]


def test_a_district_must_be_in_its_state(field):
    assert join("maharashtra", "aurangabad-maharashtra").status_code == 201
    for district in ("aurangabad-bihar", ""):
        assert "ज़िला" in join("maharashtra", district).json()["detail"]
    state, district = field.questions
    set_questions(field, None, [state | {"choices": [*state["choices"], "Abroad"]}, district])
    assert join("abroad", "").status_code == 201
    assert questions.answer_labels(field)["district"]["aurangabad-bihar"] == "Aurangabad (Bihar)"
    assert questions.translated(field, "hi")[0]["choices"][0] == {
        "value": "bihar",
        "label": "बिहार",
    }


def test_a_cell_names_a_choice_by_value_or_by_any_label(field):
    finder = ChoiceFinder(field.questions)
    assert [finder.value("district", it) for it in (" PATNA", "पटना", "patna")] == ["patna"] * 3
    row = {"district": "aurangabad", "state": "Bihar"}
    assert finder.answers(row) == {"state": "bihar", "district": "aurangabad-bihar"}
    assert match_answers(field.questions, row).answers == finder.answers(row)
    with pytest.raises(Refusal, match="Give the state too"):
        finder.value("district", "Aurangabad")
    with pytest.raises(Refusal, match="only under Maharashtra"):
        finder.answers(row | {"district": "Pune"})


def test_giving_what_is_there_changes_nothing(field):
    assert set_questions(field, None, asked()) == set_questions(field, None, field.questions) == []
    client = signed_in(make_staff(field, "coordinator"))
    assert "Saved." in save(client)
    assert field.audit.count() == 1

    save(client, q1_sheet=SimpleUploadedFile("d.csv", SHEET + b"bihar,Gaya,,\n"))
    lines = client.get(STEP).context["rows"][1]["choices"].value()
    save(client, q1_choices=lines.replace("Gaya", "Gaya | | গয়া") + "\nBihar > Saran")
    languages.change(field.languages.get(code="bn"), None, code="bn-IN")
    field.refresh_from_db()
    assert field.questions[1]["choices"][-2:] == [
        {"value": "gaya", "label": "Gaya", "parent": "bihar", "labels": {"bn-IN": "গয়া"}},
        {"value": "saran", "label": "Saran", "parent": "bihar"},
    ]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([{"label": "Gender"}], "Batao itself uses the key gender"),
        ([{"label": "A", "key": "a b"}], "cannot be a key"),
        ([{"label": "A"}, {"label": "a"}], "both have the key a"),
        ([{"label": "A", "choises": []}], "has no “choises”"),
        ([{"label": "A", "choices": "x"}], "as a list"),
        ([{"label": "A", "labels": {"ta": "x"}}], "the campaign has only hi, bn"),
        (asked()[1:], "no question above it"),
        (asked(SHEET + b",Gaya,,\n"), "line 6: Say which state “Gaya” belongs to"),
        (asked(SHEET + b"Bihar,Patna,,x\n"), "line 6: “Patna” is listed above with another"),
        (asked(b"state\nBihar\n"), 'a header row with "district" and "state"'),
    ],
)
def test_bad_questions_are_refused_with_the_cause(field, given, cause):
    with pytest.raises(Refusal, match=cause):
        set_questions(field, None, given)
    assert keys(field) == ["state", "district"]
