"""Walks a speaker's pages and the API's refusals in Hindi and Bengali, and looks for English."""

import io
import json
import re
import uuid
import zipfile

import pytest
from django.template.loader import render_to_string
from django.test import Client
from django.utils import translation
from rest_framework.test import APIClient

from collector.campaigns import configuration, default_texts
from collector.core.limits import rates
from collector.operations.demo import open_demo
from collector.payouts.payees import pay_path
from stimuli.importing import import_stimuli
from tests.support.english import Page, english_in
from tests.support.factories import PASSWORD, PROFILE, App, make_staff, measured
from tests.support.pay import set_rates

NAME, EMAIL = "आशा", "one@example.org"
LOGIN, SIGNUP, RESET = "/accounts/login/", "/accounts/signup/", "/accounts/password/reset/"


@pytest.fixture(params=["hi", "bn"])
def language(request):
    return request.param


@pytest.fixture
def demo(db, monkeypatch):
    """Without its pictures, which have no words and take seconds to import."""

    def import_questions(path, pool):
        return path.suffix == ".csv" and import_stimuli(path, pool)

    monkeypatch.setattr("stimuli.starter.import_stimuli", import_questions)
    return open_demo()


@pytest.fixture
def browser(language):
    return Client(headers={"Accept-Language": language})


@pytest.fixture
def api(language):
    return APIClient(headers={"Accept-Language": language})


def assert_no_english(response, status=200):
    assert response.status_code == status
    page = Page(response.text)
    assert english_in(*page.texts) == []
    return page


def assert_form_is_refused(response):
    """A browser that checked the form itself would object in the phone's language."""
    assert assert_no_english(response).checked_by_browser == []
    assert "errorlist" in response.text or 'role="alert"' in response.text


def test_the_demo_and_a_campaign_with_the_default_texts(browser, demo):
    for path in ("/", "/c/demo/"):
        assert_no_english(browser.get(path))
    assert english_in(browser.get("/c/demo/manifest.json").json()["name"]) == []

    text = default_texts.CONSENT_DRAFT.replace("[Name of the lab]", "बोली")
    consent = {"text": text, "release_licence": "CC BY 4.0", "contact": EMAIL}
    own = configuration.create_campaign("own", "बोली", consent, {"ta": "Tamil"}, state="open")
    set_rates(own, waits_for_team=True)
    assert_no_english(browser.get("/c/own/"))


def test_the_pages_of_errors(browser, language, db):
    assert_no_english(browser.get("/nowhere/"), 404)
    assert_no_english(browser.get("/c/nowhere/"), 404)
    assert_no_english(browser.get("/pay/forged/"), 404)
    assert_no_english(browser.post(LOGIN, dict.fromkeys(map(str, range(1001)), "")), 400)
    strict = Client(enforce_csrf_checks=True, headers={"Accept-Language": language})
    assert_no_english(strict.post(LOGIN), 403)
    with translation.override(language):
        for status in (403, 429, 500):
            assert english_in(*Page(render_to_string(f"{status}.html")).texts) == []


def test_signing_up_and_in(browser, campaign):
    make_staff(campaign, "reviewer", EMAIL)
    for path in (LOGIN, SIGNUP, "/accounts/inactive/"):
        assert assert_no_english(browser.get(path)).checked_by_browser == []
    for password in ("", "short", "password", "83920174650", "nul\0 in the middle"):
        assert_form_is_refused(browser.post(SIGNUP, {"email": "a@b.org", "password1": password}))
    for email in ("", "no address", "a" * 400 + "@example.org", EMAIL):
        assert_form_is_refused(browser.post(SIGNUP, {"email": email, "password1": PASSWORD}))
    assert_form_is_refused(browser.post(LOGIN))
    for _ in range(7):  # The last are past the limit.
        assert_form_is_refused(browser.post(LOGIN, {"login": EMAIL, "password": "wrong"}))
    browser.post(SIGNUP, {"email": "two@example.org", "password1": PASSWORD})
    assert_no_english(browser.get("/accounts/logout/"))


def test_a_forgotten_password(browser, campaign, settings, mailoutbox):
    make_staff(campaign, "reviewer", EMAIL)
    settings.SENDS_MAIL = False
    assert_no_english(browser.get(RESET))
    settings.SENDS_MAIL = True
    for email in ("", "nobody@example.org"):
        assert_form_is_refused(browser.post(RESET, {"email": email}))
    assert_no_english(browser.post(RESET, {"email": EMAIL}, follow=True))
    [mail] = mailoutbox
    assert english_in(mail.subject, mail.body) == []
    for _ in range(3):
        too_often = browser.post(RESET, {"email": EMAIL})
    assert_no_english(too_often, 429)

    link = re.search(r"http\S+", mail.body)[0]
    form = browser.get(link).url
    assert_form_is_refused(browser.post(form, {"password1": "12345"}))
    campaign.name = NAME
    campaign.save()
    campaign.roles.all().delete()  # Staff land on their own pages, which are in English.
    assert_no_english(browser.post(form, {"password1": PASSWORD + "!"}, follow=True))
    assert_no_english(browser.get(link, follow=True))


def test_the_pay_page(browser, demo):
    set_rates(demo)
    speaker = App(demo, name=NAME).speaker
    measured(speaker, 400)
    assert_no_english(browser.get(pay_path(speaker)))
    for method in ("upi", "mobile", "bank"):
        for typed in ("", "?"):
            form = dict.fromkeys(["holder", "number", "provider"], typed)
            path = f"{pay_path(speaker)}?method={method}"
            assert_form_is_refused(browser.post(path, form | {"action": "details"}))


def test_the_question_of_whose_recordings_they_are(browser, demo):
    browser.force_login(App(demo, name=NAME).speaker.user)
    asked = browser.post(SIGNUP, {"email": EMAIL, "password1": PASSWORD}).url
    assert_form_is_refused(browser.post(asked))


def test_the_download_opens_with_a_page_in_the_language(api, demo):
    download = api.get(f"{App(demo, api, name=NAME).url}/data")
    with zipfile.ZipFile(io.BytesIO(download.getvalue())) as archive:
        page = archive.read(archive.namelist()[0]).decode()
        [profile] = json.loads(archive.read("profile.json"))
    assert english_in(*Page(page).texts, profile["consents"][0]["agreed_words"]) == []


def test_a_consent_is_in_its_pages_language_whatever_another_tab_has_chosen(api, demo):
    api.cookies["django_language"] = "en"
    shown = api.get("/api/v1/campaigns/demo").json()["consent"]
    wording = App(demo, api).speaker.consents.get().wording
    assert wording == "\n\n".join([shown["text"], *shown["notices"]])
    assert english_in(wording) == []


def test_the_refusals_of_joining(api, demo, monkeypatch):
    def join(**changes):
        return api.post("/api/v1/campaigns/demo/speakers", PROFILE | changes, format="json")

    answers = PROFILE["answers"]
    refusals = [
        *(join(name=name) for name in ("", "   ", None, "क" * 121, "\0")),
        *(join(birth_year=year) for year in (0, 1900, 2020, 10_000, "क")),
        *(join(birth_month=month) for month in (0, 13)),
        join(gender=""),
        join(answers={}),
        join(answers=answers | {"home_state": "क"}),
        join(consent_version=9),
        join(eligible=False),
        *(join(invite=code) for code in ("12345678", "1" * 41)),
    ]
    monkeypatch.setattr(rates, "JOINS_A_MINUTE", rates.Allowance("none", 0, 60))
    refusals += [join(), join()][1:]  # The first starts the count.
    demo.state = "paused"
    demo.save()
    assert_refused_without_english([*refusals, join()])


def test_the_questions_and_the_refusals_of_a_speakers_endpoints(api, language, demo, monkeypatch):
    set_rates(demo)
    app = App(demo, api, name=NAME)
    questions = app.get("stimuli")
    assert english_in(*(question["text"] for question in questions)) == []
    take, question = uuid.uuid4(), questions[0]["id"]
    app.put(b"a take", question, take)
    assert english_in(app.get("recordings")[0]["stimulus"]["text"]) == []

    stranger = APIClient(headers={"Accept-Language": language})
    no_csrf = APIClient(enforce_csrf_checks=True, headers={"Accept-Language": language})
    no_csrf.force_login(app.speaker.user)
    details = {"method": "upi", "holder": "", "number": "1" * 200, "provider": "1" * 200}
    details["old_number"] = "1" * 200
    refusals = [
        stranger.get(f"{app.url}/progress"),
        stranger.get(f"{app.url}/progress", headers={"Authorization": "Bearer 0"}),
        *(stranger.post("/api/v1/recover", {"code": code}, format="json") for code in ("", "1")),
        no_csrf.post(f"{app.url}/skips", {"stimulus": question}, format="json"),
        api.get(f"/api/v1/speakers/{uuid.uuid4()}/progress"),
        api.get(f"{app.url}/recordings/{uuid.uuid4()}"),
        api.put(f"{app.url}/team", {"invite": ""}, format="json"),
        api.put(f"{app.url}/pay/details", details, format="json"),
        app.post("skips", stimulus=10**9),
        app.post("consents", version=9),
        app.put(b"", question),
        app.put(b"other bytes", question, take),
    ]
    with monkeypatch.context() as full_disk:
        full_disk.setattr("os.fsync", failing)
        refusals.append(app.put(b"another take", question))
    api.delete(f"{app.url}/recordings/{take}")
    refusals.append(app.put(b"a take", question, take))
    app.post("withdrawal")
    assert_refused_without_english([*refusals, app.post("withdrawal")])


def failing(*arguments):
    raise OSError(28, "No space left on device")


def assert_refused_without_english(responses):
    assert [response for response in responses if response.status_code < 400] == []
    details = [response.json()["detail"] for response in responses]
    assert [detail for detail in details if english_in(detail)] == []
