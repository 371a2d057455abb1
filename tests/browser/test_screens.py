"""Taps, Back, stale forms and browsers that lack something."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    PHONE,
    agree_and_fill,
    button,
    fill_profile,
    join,
    kept_on_the_phone,
    make_account,
    record,
    snap,
    take,
)
from tests.support.server import until

NOTE_THE_ORDER = """
    window.asked = [];
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = (wanted) => (asked.push("microphone"), open(wanted));
    navigator.wakeLock.request = async () => {
        asked.push("lock");
        throw new Error("Not allowed");
    };
"""
WITHDRAW = """
from collector.campaigns.models import Speaker
from collector.privacy.withdrawal import withdraw
withdraw(Speaker.objects.get(), Speaker.objects.all())
"""
# Each tap goes to whatever lies there by then, as soon as a button does. A finger is no quicker.
DOUBLE_TAP = """async (button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    const at = { clientX: x + width / 2, clientY: y + height / 2, detail: 1, bubbles: true };
    const tap = () => ["pointerdown", "click"].forEach((type) => document
        .elementFromPoint(at.clientX, at.clientY)
        .dispatchEvent(new PointerEvent(type, { ...at, pointerType: "touch" })));
    tap();
    await new Promise((resolve) => setTimeout(resolve, 250));
    tap();
}"""


def screen(page, name):
    expect(page.locator(f"#{name}")).to_be_visible()


def test_a_double_tap_presses_one_button(page, server):
    join(page, server)
    for tapped, follows in (("start", "stop"), ("stop", "play"), ("save", "start")):
        page.wait_for_timeout(700)
        page.locator(f"#{tapped}").evaluate(DOUBLE_TAP)
        page.wait_for_timeout(300)
        screen(page, follows)
    expect(page.locator("#count")).to_have_text("1")


def test_back_and_forward_move_between_screens_and_never_to_the_form(page, server):
    page.goto(server.url)
    join(page, server)
    page.locator("#my-recordings").click()
    page.locator("#who").click()
    button(page, "My data").click()
    button(page, "Withdraw and erase my data").click()
    for name in ("my-data", "people", "takes", "studio"):
        page.go_back()
        screen(page, name)
    page.go_forward()
    screen(page, "takes")
    button(page, "Back to recording").click()
    page.wait_for_function("() => !history.state?.depth")
    page.go_back()
    expect(page).to_have_url(f"{server.url}/")


def test_a_refusal_gives_its_own_reason_and_a_changed_form_is_renewed(page, server):
    page.goto(f"{server.url}/c/demo/")
    agree_and_fill(page, year=page.locator("#birth_year option").nth(12).text_content())
    expect(page.locator("#turned-away-why")).to_contain_text("18 or older")
    page.wait_for_function("() => history.state?.depth === 1")
    page.go_back()
    button(page, "No").click()
    expect(page.locator("#turned-away-why")).to_contain_text("needs other speakers")

    page.go_back()
    page.locator("#eligible").click()
    page.locator("#agree").click()
    fill_profile(page)
    server.sql("UPDATE campaigns_campaign SET questions = json_remove(questions, '$[0]')")
    page.locator("#join").click()
    expect(page.locator("#profile-problem")).to_contain_text("questions have changed")
    expect(page.locator("#questions select")).to_have_count(2)
    page.locator("#join").click()
    screen(page, "soundcheck")


def test_a_phone_says_that_its_speaker_withdrew_elsewhere_and_clears(page, server):
    join(page, server)
    record(page, 0.3)
    server.python(WITHDRAW)
    page.locator("#save").click()
    screen(page, "erased-elsewhere")
    screen(page, "eligible")
    snap(page, "withdrawn-elsewhere")
    until(lambda: kept_on_the_phone(page) == [], "the take to go")
    assert "Test Speaker" not in page.content() + page.evaluate("JSON.stringify(localStorage)")


def test_a_visitor_is_not_put_in_the_account_and_the_phone_asks_after_a_while(page, server):
    page.goto(f"{server.url}/accounts/signup/")
    make_account(page, "owner@example.org")
    join(page, server, "Owner")
    page.locator("#who").click()
    button(page, "Someone else is speaking").click()
    agree_and_fill(page, "Visitor")
    take(page)
    held = "SELECT s.name, email FROM campaigns_speaker s JOIN accounts_user u ON u.id = user_id"
    assert sorted(server.sql(held)) == [("Owner", "owner@example.org"), ("Visitor", None)]

    page.reload()
    expect(page.locator("#speaker-name")).to_have_text("Visitor")
    page.locator("#who").click()
    snap(page, "people-with-account")
    page.locator("#sign-out").click()
    expect(page.locator("#leaving .card")).to_contain_text(["Visitor"])
    snap(page, "leaving-with-a-guest")
    page.add_init_script("const now = Date.now; Date.now = () => now() + 11 * 60000")
    page.reload()
    screen(page, "people")
    expect(page.locator("#speaker-name")).to_be_empty()
    snap(page, "asking")


def test_the_wake_lock_is_asked_for_first_and_its_lack_is_explained(page, server):
    page.add_init_script(NOTE_THE_ORDER)
    join(page, server)
    page.locator("#start").click()
    screen(page, "may-sleep")
    snap(page, "may-sleep")
    assert page.evaluate("asked") == ["lock", "microphone"] * 2


@pytest.mark.parametrize("lack", ["syntax", "method"])
def test_an_old_browser_says_what_to_do(browser, server, lack):
    old = browser.new_page(**PHONE)
    if lack == "syntax":
        unknown = {"body": "a ???= b", "content_type": "text/javascript"}
        old.route("**/recorder/takestore*.js", lambda route: route.fulfill(**unknown))
    else:
        old.add_init_script("delete Element.prototype.replaceChildren")
    old.goto(f"{server.url}/c/demo/")
    expect(old.locator("#cannot-start")).to_be_visible()
    snap(old, "old-browser")
    old.close()
