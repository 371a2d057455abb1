"""Walks through everything that a contributor sees, yielding a name at each stop."""

import re

from playwright.sync_api import expect

from tests.browser.driver import fill_profile, record

MUTE_THE_MICROPHONE = """() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wanted) => {
        const stream = await open(wanted);
        stream.getTracks()[0].enabled = false;
        return stream;
    };
}"""
OTHER_PAGES = {
    "home": "/",
    "sign-in": "/accounts/login/",
    "sign-up": "/accounts/signup/",
    "not-found": "/nowhere/",
}


def tour(page, server):
    for name, path in OTHER_PAGES.items():
        assert page.goto(server.url + path).status == (404 if name == "not-found" else 200)
        yield name
    _offer(server, "picture", 2)
    page.goto(f"{server.url}/c/demo/")
    yield from _joining(page)
    yield from _a_picture(page)
    _offer(server, "question", 1)
    page.reload()
    yield from _a_question(page)
    yield from _afterwards(page, server)


def _offer(server, kind, count):
    """Leaves only the first pictures, or the longest questions, in the pool."""
    server.sql(
        "UPDATE campaigns_poolentry SET retired = stimulus_id NOT IN "
        "(SELECT id FROM stimuli_stimulus WHERE kind = ? ORDER BY length(text) DESC, name LIMIT ?)",
        kind,
        count,
    )


def _tap(page, control, shown):
    page.locator(control).click()
    expect(page.locator(shown)).to_be_visible()


def _joining(page):
    expect(page.locator("#welcome")).to_be_visible()
    yield "welcome"
    _tap(page, "[data-show=turned-away]", "#turned-away")
    yield "turned-away"
    _tap(page, "#turned-away [data-home]", "#welcome")
    _tap(page, "#welcome [data-show=recover]", "#recover")
    page.locator("#recover-code").fill("WRONG")
    _tap(page, "#recover-form button", "#recover-problem")
    yield "recover"
    _tap(page, "#recover [data-back]", "#welcome")
    _tap(page, "#eligible", "#consent")
    yield "consent"
    _tap(page, "#agree", "#profile")
    fill_profile(page)
    yield "profile"
    _tap(page, "#join", "#soundcheck")
    yield "microphone"
    _tap(page, "#check-start", "#check-passed")
    yield "microphone-heard"
    _tap(page, "#check-passed", "#picture")


def _a_picture(page):
    expect(page.locator("#picture")).not_to_have_js_property("naturalWidth", 0)
    yield "picture-ready"
    _tap(page, "#start", "#stop")
    expect(page.locator("#timer")).not_to_contain_text(re.compile("0:0[01]"))
    yield "picture-recording"
    _tap(page, "#stop", "#save")
    yield "picture-recorded"
    _tap(page, "#save", "#feedback.good")
    yield "picture-credited"
    page.evaluate(MUTE_THE_MICROPHONE)
    record(page, 0.5)
    expect(page.locator("#save-anyway")).to_be_visible()
    yield "picture-silent"
    _tap(page, "#save-anyway", "#feedback.warn")
    expect(page.locator("#show-skipped")).to_be_visible()
    yield "finished"


def _a_question(page):
    expect(page.locator("#question")).to_be_visible()
    yield "question-ready"
    _tap(page, "#start", "#stop")
    expect(page.locator("#timer")).not_to_have_text("0:00")
    yield "question-recording"
    _tap(page, "#stop", "#save")
    yield "question-recorded"
    page.route("**/recordings/*", lambda route: route.abort())
    _tap(page, "#save", "#waiting")


def _afterwards(page, server):
    page.locator("#my-recordings").click()
    expect(page.locator("#take-list li")).to_have_count(3)
    yield "my-recordings"
    _tap(page, "#who", "#people")
    _tap(page, "#own-code [data-part=get]", "#own-code .code")
    yield "who-is-speaking"
    _tap(page, "#sign-out", "#leave")
    yield "signing-out"
    # Its speech too, since the check of the take that still waits derives the credit again.
    longer = "voiced_ms = 300000, credited_ms = 300000"
    server.sql(f"UPDATE recordings_recording SET {longer} WHERE credited_ms")
    page.unroute_all()
    page.reload()
    expect(page.locator("#qualified")).to_be_visible()
    yield "qualified"
