"""A speaker's pay on a shared phone, in a Chromium whose back/forward cache is on."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import as_wav, button, join, snap, take
from tests.support.clips import speech
from tests.support.needs import program

NAME, HOLDER, NUMBER = "Asha Kumari", "Asha Holder", "asha.devi77@bank"
PRIVATE = (NAME, HOLDER, "vi77", "owed ₹512")
SENT_LINK = """
from collector.campaigns.models import Speaker
from collector.payouts.payees import pay_path
print(pay_path(Speaker.objects.get()))
"""
# Holds back the answer to the next request for pay, until `answer()` is called.
SLOW_ANSWER = """() => {
    const real = window.fetch;
    window.fetch = (url, how) => {
        if (!url.endsWith("/pay")) return real(url, how);
        window.fetch = real;
        return new Promise((resolve) => {
            window.answer = async () => {
                const body = await (await real(url, how)).json();
                resolve({ ok: true, json: () => body });
                await new Promise((later) => setTimeout(later));
            };
        });
    };
}"""
# Runs before the page's own scripts, so it sees a restored page as it came out of the cache.
NOTE_RESTORES = """addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    const restored = JSON.parse(sessionStorage.restored ?? "{}");
    const pay = document.querySelector("#pay-statement, #details")?.textContent ?? "";
    restored[location.origin + location.pathname] = pay;
    sessionStorage.restored = JSON.stringify(restored);
})"""


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory):
    microphone = as_wav(speech(1), tmp_path_factory.mktemp("microphone") / "speech.wav")
    launched = playwright.chromium.launch(
        executable_path=program("chromium", "chromium-browser", "google-chrome"),
        ignore_default_args=["--disable-back-forward-cache"],
        args=[
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream",
            f"--use-file-for-fake-audio-capture={microphone}",
        ],
    )
    yield launched
    launched.close()


@pytest.fixture
def page(phone, server):
    """The recorder of a speaker who is owed ₹512."""
    phone.add_init_script(NOTE_RESTORES)
    page = phone.new_page()
    server.sql("UPDATE campaigns_terms SET required_s = 1, qualifying_pay = 512")
    join(page, server, NAME)
    take(page, 3)
    expect(page.locator("#qualified")).to_be_visible()
    return page


def give(page, number, old=None):
    page.get_by_label("Name on the account").fill(HOLDER)
    page.locator("#pay-number").fill(number)
    if old is not None:
        page.get_by_label("Your old UPI ID or number").fill(old)
    button(page, "Save details").click()


def everything_in(page):
    return page.evaluate(
        """() => document.documentElement.outerHTML + JSON.stringify(localStorage)
            + [...document.querySelectorAll("input")].map(({ value }) => value)"""
    )


def as_cacheable(route):
    response = route.fetch()
    assert "no-store" in response.headers["cache-control"]
    route.fulfill(response=response, headers=response.headers | {"cache-control": "no-cache"})


def back(page):
    """Playwright's own go_back waits for a load, which a restored page never has."""
    page.evaluate("setTimeout(() => history.back())")
    page.wait_for_timeout(400)
    page.wait_for_function("() => document.readyState === 'complete'")


def test_back_after_signing_out_shows_nothing_of_the_last_speaker(page, server):
    button(page, "Give payment details").click()
    expect(page.locator("#pay")).to_contain_text("₹512")
    snap(page, "pay-missing")
    give(page, NUMBER)
    expect(page.locator("#pay")).to_contain_text("••••vi77@bank")
    button(page, "Change details").click()
    give(page, "someone.else@bank", old="guess@bank")
    expect(page.locator("#pay-form")).to_contain_text("That is not the old number")
    snap(page, "pay-changing")
    assert page.evaluate("document.documentElement.scrollWidth <= 360")
    give(page, "someone.else@bank", old="")
    expect(page.locator("#pay")).to_contain_text("wait for the organiser to check them")
    snap(page, "pay-waiting")
    assert "asha.dev" not in everything_in(page)

    page.locator("#pay [data-back]").click()
    expect(page.locator("#pay")).to_be_hidden()
    assert HOLDER not in everything_in(page)
    page.evaluate("history.forward()")
    expect(page.locator("#pay")).to_contain_text(HOLDER)

    # A link that a coordinator sent, in a browser that keeps a page in spite of no-store.
    link = server.url + server.python(SENT_LINK).strip()
    page.route(link, as_cacheable, times=1)
    page.goto(link)
    expect(page.locator("#details")).to_contain_text(HOLDER)
    snap(page, "pay-link")
    page.goto(f"{server.url}/c/demo/")
    page.locator("#who").click()
    page.locator("#sign-out").click()
    page.locator("#leave").click()
    expect(page.locator("#eligible")).to_be_visible()
    for _ in range(20):
        assert [it for it in PRIVATE if it in everything_in(page)] == [], page.url
        if page.evaluate("!navigation.canGoBack"):
            break
        back(page)
    # Both came from the cache, and held no pay even before their own scripts had run.
    restored = page.evaluate("JSON.parse(sessionStorage.restored)")
    assert restored == {link: "", f"{server.url}/c/demo/": ""}


def test_a_late_answer_is_dropped_and_whoever_withdraws_keeps_only_a_reference(page, server):
    page.evaluate(SLOW_ANSWER)
    button(page, "Give payment details").click()
    expect(page.locator("#pay")).to_contain_text("Loading")
    page.locator("#who").click()
    page.evaluate("answer()")
    assert page.locator("#pay-statement").text_content() == ""

    for step in ("My data", "Withdraw and erase my data", "Erase everything"):
        button(page, step).click()
    expect(page.locator("#withdrawn .code")).to_contain_text("S00001-")
    snap(page, "pay-withdrawn")
    give(page, NUMBER)
    expect(page.locator("#withdrawn")).to_contain_text("Your details are saved.")
    assert server.sql("SELECT number FROM payouts_details") == [(NUMBER,)]
    assert "/pay/" not in everything_in(page) + page.url
    page.locator("#withdrawn-done").click()
    expect(page.locator("#eligible")).to_be_visible()
    back(page)
    if page.url == "about:blank":  # Back has left the recorder, so come forward to it again.
        page.go_forward()
    assert [it for it in (*PRIVATE, "S00001") if it in everything_in(page)] == []
