"""Two people who speak different languages share a phone, with and without a connection."""

from playwright.sync_api import expect

from tests.browser.driver import check_microphone, fill_profile, kept_on_the_phone, pick, snap, take
from tests.support.server import until

HINDI_AND_BENGALI = [
    "UPDATE campaigns_language SET code = 'hi', name = 'Hindi', instructions = 'हिंदी निर्देश'",
    """INSERT INTO campaigns_language
        (campaign_id, code, name, instructions, eligibility_question, spoken, recogniser)
        SELECT id, 'bn', 'Bengali', 'বাংলা নির্দেশ', '', '', '' FROM campaigns_campaign""",
    """INSERT INTO campaigns_consenttext (version_id, language, text, spoken)
        SELECT id, 'bn', 'বাংলা সম্মতি', '' FROM campaigns_consentversion""",
]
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
    page.goto(f"{server.url}/c/demo/")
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
