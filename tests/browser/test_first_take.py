import re

from playwright.sync_api import expect

from tests.browser.driver import (
    PHONE,
    as_wav,
    button,
    check_microphone,
    chromium,
    fill_profile,
    join,
    pick,
    record,
    snap,
)
from tests.support.needs import shared


def test_a_real_voice_joins_records_plays_saves_and_earns(playwright, server, tmp_path):
    voice = (shared("speech") / "crowd01/addresses.flac").read_bytes()
    with chromium(playwright, as_wav(voice, tmp_path / "voice.wav")) as browser:
        page = browser.new_page(**PHONE)
        page.goto(f"{server.url}/c/demo/")
        expect(page.get_by_text("About 15 minutes")).to_be_visible()
        snap(page, "welcome")
        button(page, "Yes").click()
        button(page, "I agree").click()
        fill_profile(page)
        snap(page, "profile")
        button(page, "Continue").click()
        check_microphone(page)

        expect(page.locator("#credited")).to_have_text("0:00")
        expect(page.locator("#picture")).not_to_have_js_property("naturalWidth", 0)
        first_picture = page.locator("#picture").get_attribute("src")
        snap(page, "ready")
        button(page, "Start recording").click()
        expect(page.locator("#timer")).to_have_text("0:07")
        snap(page, "recording")
        button(page, "Stop recording").click()
        button(page, "Play").click()
        expect(page.locator("#player")).not_to_have_js_property("currentTime", 0)
        snap(page, "recorded")
        button(page, "Save & Continue").click()

        expect(page.locator("#feedback")).to_have_text(re.compile(r"\+[2-7] s, 4:5\d to go"))
        expect(page.locator("#count")).to_have_text("1")
        expect(page.locator("#credited")).to_have_text(re.compile(r"0:0[2-7]"))
        assert page.locator("#bar").evaluate("bar => bar.value") > 2
        assert page.locator("#picture").get_attribute("src") != first_picture
        snap(page, "credited")


def test_coming_back_resumes_from_either_the_cookie_or_the_storage(browser, phone, page, server):
    join(page, server)
    page.locator("#skip").click()
    record(page, 2)
    page.locator("#save").click()
    expect(page.locator("#count")).to_have_text("1")
    picture = page.locator("#picture").get_attribute("src")
    kept = phone.storage_state()
    assert all(cookie["expires"] > 0 for cookie in kept["cookies"])

    for lost in ("cookies", "origins"):
        later = browser.new_page(**PHONE, storage_state=kept | {lost: []})
        later.goto(f"{server.url}/c/demo/")
        pick(later, "Test Speaker")
        if lost == "origins":
            check_microphone(later)
        expect(later.locator("#count")).to_have_text("1")
        expect(later.locator("#picture")).to_have_attribute("src", picture)
        later.close()
