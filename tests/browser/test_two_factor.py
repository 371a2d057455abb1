from playwright.sync_api import expect

from tests.browser.driver import button, snap
from tests.support.authenticator import code_for
from tests.support.factories import PASSWORD


def test_a_coordinator_turns_it_on_uses_a_backup_code_and_turns_it_off(server, page):
    def shows(heading, name):
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        snap(page, f"two-factor-{name}")

    def follow(name):
        page.get_by_role("link", name=name, exact=True).click()

    def send(label, text, action):
        page.get_by_label(label).fill(text)
        button(page, action).click()

    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(server.setup_link)
    page.get_by_label("Your name").fill("Coordinator")
    page.get_by_label("E-mail").fill("staff@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button").click()
    page.wait_for_url("**/console/**")
    snap(page, "two-factor-0-console")
    follow("Two-factor sign-in")
    shows("Two-factor sign-in", "1-off")
    follow("Turn on")
    shows("Confirm that it is you", "2-confirm")
    send("Password", PASSWORD, "Confirm")
    shows("Turn on two-factor sign-in", "3-scan")
    assert page.get_by_alt_text("QR code").evaluate("image => image.naturalWidth")
    send("Authenticator code", code_for(page.locator("#key").inner_text()), "Turn on")
    shows("Your backup codes", "4-codes")
    backup = page.get_by_role("listitem").first.inner_text()

    page.context.clear_cookies()
    page.goto(f"{server.url}/accounts/2fa/")
    page.get_by_label("E-mail address").fill("staff@example.org")
    send("Password", PASSWORD, "Sign in")
    shows("Type your code", "5-ask")
    send("Code", backup, "Sign in")
    shows("Two-factor sign-in", "6-on")
    expect(page.get_by_text("9 backup codes left")).to_be_visible()
    follow("Make new backup codes")
    send("Password", PASSWORD, "Confirm")
    shows("Make new backup codes?", "7-new-codes")
    follow("Not now")
    follow("Turn off")
    shows("Turn off two-factor sign-in?", "8-turn-off")
    button(page, "Turn off").click()
    expect(page.get_by_text("Two-factor sign-in is off.")).to_be_visible()
