"""Two people who speak different languages share a phone, with and without a connection."""

import re

from playwright.sync_api import expect

from tests.browser.driver import (
    ONLY_QUESTIONS,
    PHONE,
    check_microphone,
    fill_profile,
    kept_on_the_phone,
    pick,
    snap,
    take,
)
from tests.support.server import until

HINDI_AND_BENGALI = [
    "UPDATE campaigns_language SET code = 'hi', name = 'Hindi', instructions = 'हिंदी निर्देश'",
    """INSERT INTO campaigns_language
        (campaign_id, code, name, instructions, eligibility_question, spoken, recogniser)
        SELECT id, 'bn', 'Bengali', 'বাংলা নির্দেশ', '', '', '' FROM campaigns_campaign""",
    """INSERT INTO campaigns_consenttext (version_id, language, text, spoken)
        SELECT id, 'bn', 'বাংলা সম্মতি', '' FROM campaigns_consentversion""",
]
BENGALI_LETTER = re.compile("[ক-হ]")
IS_KEPT = "(query) => caches.match(`/c/demo/?${query}`).then(Boolean)"


def join_in(page, language, name):
    page.locator(f"[data-speak={language}]").click()
    page.locator("#eligible").click()
    expect(page.locator("html")).to_have_attribute("lang", language)
    assert ("বাংলা সম্মতি" in page.locator("#consent").inner_text()) == (language == "bn")
    page.locator("#agree").click()
    fill_profile(page, name)
    page.locator("#join").click()


def test_each_speaker_of_a_shared_phone_gets_their_own_language(page, server):
    for statement in HINDI_AND_BENGALI:
        server.sql(statement)
    page.goto(f"{server.url}/c/demo/?from=poster")
    expect(page.locator("[data-speak]")).to_contain_text(["हिन्दी", "বাংলা"])
    snap(page, "which-language")
    join_in(page, "bn", "Mita")
    check_microphone(page)
    page.locator("#who").click()
    page.locator("#someone-else").click()
    join_in(page, "hi", "Asha")
    expect(page.locator("#start")).to_be_visible()
    for query in ("language=hi", "language=bn&speak=bn"):
        until(lambda query=query: page.evaluate(IS_KEPT, query), query)

    assert "poster" not in page.evaluate("caches.match('/c/demo/').then((kept) => kept.text())")
    expect(page.locator("#recover-sign-in")).to_have_attribute("href", re.compile("from%3Dposter"))

    server.stop()
    for name, language, own, other in [
        ("Mita", "bn", "বাংলা", "हिंदी"),
        ("Asha", "hi", "हिंदी", "বাংলা"),
    ]:
        page.locator("#who").click()
        pick(page, name)
        expect(page.locator("html")).to_have_attribute("lang", language)
        expect(page.locator("#studio .steps")).to_contain_text(own)
        expect(page.locator("#studio")).not_to_contain_text(other)
        take(page)
        until(lambda: "draft" not in kept_on_the_phone(page), "the take to be saved")

    server.start()
    page.reload()
    until(lambda: kept_on_the_phone(page) == [], "the uploads")
    assert server.sql(
        """SELECT name, take.language FROM recordings_recording take
        JOIN campaigns_speaker ON speaker_id = campaigns_speaker.id ORDER BY name"""
    ) == [("Asha", "hi"), ("Mita", "bn")]


def test_with_no_kept_page_the_last_tap_wins_and_questions_keep_their_language(browser, server):
    for statement in [*HINDI_AND_BENGALI, ONLY_QUESTIONS]:
        server.sql(statement)
    with browser.new_context(**PHONE, locale="hi", service_workers="block") as phone:
        page, waiting = phone.new_page(), []
        page.goto(f"{server.url}/c/demo/")
        page.route("**/c/demo/", lambda route: waiting.append(route), times=1)
        page.locator("[data-speak=bn]").click()
        page.locator("[data-speak=hi]").click()
        with page.expect_response("**/c/demo/"):
            waiting[0].continue_()
        page.locator("#eligible").click()
        page.locator("#agree").click()
        fill_profile(page, "Asha")
        expect(page.locator("html")).to_have_attribute("lang", "hi")
        page.locator("#join").click()
        check_microphone(page)

        page.locator("#who").click()
        page.locator("#someone-else").click()
        join_in(page, "bn", "Mita")
        expect(page.locator("#question")).to_contain_text(BENGALI_LETTER)
        page.locator("#who").click()
        pick(page, "Asha")
        expect(page.locator("html")).to_have_attribute("lang", "hi")
        expect(page.locator("#start")).to_be_visible()
        phone.set_offline(True)
        page.locator("#who").click()
        pick(page, "Mita")
        expect(page.locator("#speak-in")).to_have_text("বাংলা में बोलें")
        expect(page.locator("#question")).to_contain_text(BENGALI_LETTER)
        snap(page, "another-languages-page")
