"""Every contributor's screen, in each language, on the smallest phone."""

import os
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser import axe
from tests.browser.driver import PHONE, as_wav, chromium, snap
from tests.browser.tour import tour
from tests.support.clips import speech
from tests.support.english import english_in
from tests.support.needs import program
from tests.support.server import Server

SMALL = {"width": 320, "height": 568}
LARGE = {"width": 412, "height": 780}
LANGUAGES = ["en", "hi", "bn", "ur"]
MACHINE_WARNING = "This page was translated by a machine and may have mistakes."
ODIA = {"Name of this language": "ଓଡ଼ିଆ", MACHINE_WARNING: " "}
URDU = {
    "Name of this language": "اردو",
    "Start recording": "ریکارڈنگ شروع کریں",
    "Recordings": "ریکارڈنگز",
    "Duration": "کل وقت",
    "Speech counted": "گنی گئی بات",
    "Speak in %(language)s": "%(language)s میں بولیں",
    "My recordings": "میری ریکارڈنگز",
    "Skip": "چھوڑیں",
}

SPILLING = """() => [...document.querySelectorAll("html, button, .button, .card, dd")]
    .filter((box) => box.scrollWidth > box.clientWidth)
    .map((box) => `${box.id || box.tagName} overflows`)"""
BELOW_THE_FOLD = """() => [...document.querySelectorAll(".stimulus, .speak-in, #controls .primary")]
    .filter((box) => box.getBoundingClientRect().bottom + scrollY > innerHeight)
    .map((box) => `${box.id || box.className} needs scrolling`)"""


@pytest.fixture(scope="module")
def axe_source(tmp_path_factory):
    return axe.fetch(tmp_path_factory.mktemp("axe"))


def compile_catalogue(locale, code, texts):
    compiled = locale / code / "LC_MESSAGES/django.mo"
    compiled.parent.mkdir(parents=True)
    entries = {"": r"Content-Type: text/plain; charset=UTF-8\n"} | texts
    source = "".join(f'msgid "{english}"\nmsgstr "{text}"\n' for english, text in entries.items())
    subprocess.run([program("msgfmt"), "-o", compiled, "-"], input=source.encode(), check=True)


@pytest.fixture(scope="module")
def server(tmp_path_factory, vad, demo_folder):
    """Has two more languages and a correction, added the way that a lab adds them."""
    folder = tmp_path_factory.mktemp("server")
    for code, texts in {"ur": URDU, "or": ODIA, "hi": {"Yes": "जी हाँ"}}.items():
        compile_catalogue(folder / "locale", code, texts)
    unstarted = Server(folder, BATAO_LOCALE_DIR=str(folder / "locale"), BATAO_LANES="fast")
    with unstarted.starting_from(demo_folder) as running:
        yield running


@pytest.fixture
def page(playwright, language, tmp_path):
    # Each language has its own speech, or the later takes would be held as duplicates.
    microphone = as_wav(speech(LANGUAGES.index(language) + 1), tmp_path / "speech.wav")
    with chromium(playwright, microphone) as browser:
        yield browser.new_page(
            **PHONE | {"viewport": SMALL},
            locale=language,
            reduced_motion="reduce",
            service_workers="block",
        )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.long
def test_every_screen_is_accessible_and_fits(page, server, axe_source, language):
    faults = []
    for stop in tour(page, server):
        found = axe.violations(page, axe_source)
        found += page.evaluate(SPILLING) + page.evaluate(BELOW_THE_FOLD)
        faults += [f"{stop}: {fault}" for fault in found]
        assert page.locator("html").get_attribute("lang") == language
        if language in ("hi", "bn"):
            assert english_in(page.locator("main").inner_text().replace("Test Speaker", "")) == []
        if stop == "picture-ready":
            assert_reads_in_the_right_direction(page, language)
        if os.environ.get("SCREENSHOTS"):
            for size in (LARGE, SMALL):
                page.set_viewport_size(size)
                snap(page, f"{language}-{size['width']}-{stop}")
    assert not faults, "\n".join(faults)


def assert_reads_in_the_right_direction(page, language):
    count, credited, required = (
        page.locator(figure).bounding_box()["x"] for figure in ("#count", "#credited", "#required")
    )
    assert (count > credited) == (language == "ur")
    assert credited < required
    assert (page.locator("#start").inner_text() == URDU["Start recording"]) == (language == "ur")


@pytest.mark.parametrize("language", ["hi"])
def test_a_lab_corrects_a_text_and_adds_a_language_that_django_lacks(page, server):
    page.goto(f"{server.url}/c/demo/")
    expect(page.locator("#eligible")).to_have_text("जी हाँ")
    expect(page.locator("#welcome > .hint")).to_contain_text("मशीनी अनुवाद")
    choices = page.locator("#welcome [data-language]")
    expect(choices).to_have_text(["English", "বাংলা", "हिंदी", "ଓଡ଼ିଆ", "اردو"])
    choices.nth(3).click()
    expect(page.locator("html")).to_have_attribute("lang", "or")
    expect(page.locator("#eligible")).to_be_visible()
    expect(page.locator("#welcome > .hint")).to_have_count(0)


@pytest.mark.parametrize("language", ["en"])
def test_the_checks_notice_a_broken_page(page, axe_source):
    page.set_content("<button></button><img src='data:,' width=5000 height=5>")
    assert "button-name at button" in axe.violations(page, axe_source)
    assert page.evaluate(SPILLING) == ["HTML overflows"]
