"""Drives the recorder in a real Chromium whose microphone plays speech."""

import io
import os
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from qc.audio.decode import decode
from qc.rules import Rules
from tests.support.needs import program

PHONE = {"viewport": {"width": 360, "height": 720}, "is_mobile": True, "has_touch": True}
PASSWORD = "a long enough password"
ONLY_QUESTIONS = """UPDATE campaigns_poolentry SET retired = stimulus_id IN
    (SELECT id FROM stimuli_stimulus WHERE kind = 'picture')"""
expect.set_options(timeout=20_000)


def as_wav(audio, path):
    from qc.audio.wav import wav_bytes

    # From the first word on, or the shortest takes would hold only silence.
    samples = decode(io.BytesIO(audio), Rules())
    path.write_bytes(wav_bytes(samples[(abs(samples) > samples.max() / 5).argmax() :]))
    return path


@contextmanager
def chromium(playwright, microphone, allow=True):
    flags = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
        "--use-fake-ui-for-media-stream" + ("" if allow else "=deny"),
    ]
    path = program("chromium", "chromium-browser", "google-chrome")
    browser = playwright.chromium.launch(executable_path=path, args=flags)
    try:
        yield browser
    finally:
        browser.close()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def fill_profile(page, name="Test Speaker", year="2001"):
    page.locator("#name").fill(name)
    for choice in page.locator("#profile-form select").all():
        choice.select_option(index=1)
    page.locator("#birth_year").select_option(year)


def agree_and_fill(page, name="Test Speaker", year="2001"):
    page.locator("#eligible").click()
    page.locator("#agree").click()
    fill_profile(page, name, year)
    page.locator("#join").click()


def check_microphone(page):
    page.locator("#check-start").click()
    page.locator("#check-passed").click()
    expect(page.locator("#start")).to_be_visible()


def join(page, server, name="Test Speaker", query=""):
    page.goto(f"{server.url}/c/demo/{query}")
    agree_and_fill(page, name)
    check_microphone(page)


def pick(page, name):
    """Answers "Who is speaking?"."""
    page.locator("#people-list button", has_text=name).click()


def get_code(page):
    page.locator("#who").click()
    page.locator("#own-code [data-part=get]").click()
    expect(page.locator("#own-code .code")).not_to_be_empty()
    return page.locator("#own-code .code").text_content()


def enter_code(page, code):
    """From the first screen that a newcomer sees."""
    button(page, "I have recorded before").click()
    page.locator("#recover-code").fill(code)
    page.keyboard.press("Enter")


def make_account(page, email):
    """On the page for it."""
    page.get_by_label("E-mail address").fill(email)
    page.get_by_label("Choose a password").fill(PASSWORD)
    button(page, "Make an account").click()


def kept_on_the_phone(page):
    """The state of each take in the phone's storage."""
    return page.evaluate(
        """async () => {
            const main = document.querySelector("script[type=module]").src;
            const store = await import(new URL("takestore.js", main));
            return (await store.all()).map((take) => take.state);
        }"""
    )


def record(page, seconds, start="#start"):
    page.locator(start).click()
    expect(page.locator("#stop")).to_be_visible()
    page.wait_for_timeout(seconds * 1000)
    page.locator("#stop").click()
    expect(page.locator("#play")).to_be_visible()


def take(page, seconds=0.3):
    record(page, seconds)
    page.locator("#save").click()


def snap(page, name):
    """With SCREENSHOTS set to a folder, the tests leave a picture of each screen there."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
