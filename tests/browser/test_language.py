"""The recorder in Hindi and Bengali: the browser's own objections, and no connection."""

from playwright.sync_api import expect

from tests.browser.driver import ONLY_QUESTIONS, fill_profile, join, kept_on_the_phone, snap, take
from tests.support.english import english_in
from tests.support.server import until

KEPT_LANGUAGES = """async () => {
    const kept = await (await caches.open("batao-pages")).keys();
    return kept.map(({ url }) => new URL(url).searchParams.get("language")).filter(Boolean).sort();
}"""


def choose(page, language):
    page.locator(f"[data-language={language}]:visible").click()


def switch(page, language):
    choose(page, language)
    expect(page.locator("html")).to_have_attribute("lang", language)


def test_offline_the_language_changes_and_a_waiting_take_still_goes(phone, page, server):
    server.sql(ONLY_QUESTIONS)
    join(page, server)
    until(lambda: page.evaluate(KEPT_LANGUAGES) == ["bn", "en", "hi"], "the other languages")
    fetched = []
    phone.on("request", lambda request: request.service_worker and fetched.append(request.url))
    page.reload(wait_until="networkidle")
    assert [url for url in fetched if "/c/demo/" in url] == [page.url]

    server.stop()
    take(page)
    expect(page.locator("#waiting")).to_have_text("Waiting to send: 1")
    questions = {page.locator("#question").inner_text()}
    for language in ("hi", "bn"):
        page.locator("#who").click()
        switch(page, language)
        expect(page.locator("#question")).to_be_visible()
        expect(page.locator("#waiting")).to_contain_text("1")
        questions.add(page.locator("#question").inner_text())
        assert english_in(page.locator("main").inner_text()) == []
        snap(page, f"offline-{language}")
    assert len(questions) == 3

    server.start()
    page.reload()
    until(lambda: kept_on_the_phone(page) == [], "the upload")
    assert server.sql("SELECT count(*) FROM recordings_recording") == [(1,)]
    expect(page.locator("html")).to_have_attribute("lang", "bn")

    # No language may go on showing the text that was replaced.
    server.sql("UPDATE campaigns_consentversion SET text = 'A newer text'")
    page.reload()
    newer = "caches.match('/c/demo/?language=hi').then((kept) => kept?.text())"
    until(lambda: "A newer text" in (page.evaluate(newer) or ""), "the newer text in Hindi")


def test_with_no_kept_page_it_says_why_and_the_form_objects_in_the_pages_language(browser, server):
    with browser.new_context(locale="en-GB", service_workers="block") as phone:
        page = phone.new_page()
        page.goto(f"{server.url}/c/demo/")
        switch(page, "hi")
        phone.set_offline(True)
        choose(page, "bn")
        expect(page.locator("#welcome [data-language-problem]")).to_contain_text("सर्वर")
        phone.set_offline(False)

        page.locator("#eligible").click()
        page.locator("#agree").click()
        page.locator("#name").fill("   ")
        page.locator("#join").click()
        expect(page.locator("#name")).to_have_js_property("validationMessage", "कृपया इसे भरें।")
        expect(page.locator("#gender")).to_have_js_property("validationMessage", "एक चुनें।")
        fill_profile(page)
        page.locator("#join").click()
        expect(page.locator("#soundcheck")).to_be_visible()
