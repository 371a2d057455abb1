"""Takes between Save and the server's answer."""

import shutil

from playwright.sync_api import expect

from tests.browser.driver import button, join, kept_on_the_phone, take
from tests.support.needs import ROOT
from tests.support.server import until


def test_a_refused_take_is_explained_and_blocks_nothing(phone, page, server):
    join(page, server)
    server.sql(
        "UPDATE campaigns_campaign SET rule_values = json_set(rule_values, '$.max_bytes', 9000)"
    )
    phone.set_offline(True)
    take(page, 2.5)
    take(page)
    phone.set_offline(False)
    expect(page.locator("#count")).to_have_text("1")
    expect(page.locator("#waiting")).to_contain_text("Could not be sent: 1")

    page.locator("#my-recordings").click()
    expect(page.locator("#take-list li").first).to_contain_text("A take can be at most")
    server.sql(
        "UPDATE campaigns_campaign SET rule_values = json_remove(rule_values, '$.max_bytes')"
    )
    page.locator("#take-list [data-act=retry]").click()
    expect(page.locator("#take-list li").first).to_contain_text("+")
    assert kept_on_the_phone(page) == []


def test_a_wifi_sign_in_page_is_no_acknowledgement(page, server):
    join(page, server)
    page.route("**/recordings/*", lambda route: route.fulfill(body="<h1>Log in to the Wi-Fi</h1>"))
    with page.expect_response("**/recordings/*"):
        take(page)
    with page.expect_request("**/recordings/*"):
        expect(page.locator("#waiting")).to_have_text("Waiting to send: 1")
    assert kept_on_the_phone(page) == ["saved"]


def test_a_lapsed_token_is_renewed_from_the_cookie_or_else_explained(page, server):
    join(page, server)
    server.sql("DELETE FROM accounts_token")
    take(page)
    expect(page.locator("#count")).to_have_text("1")

    page.context.set_offline(True)
    take(page)
    until(lambda: kept_on_the_phone(page) == ["saved"], "the save")
    server.sql("DELETE FROM django_session")
    server.sql("DELETE FROM accounts_token")
    page.context.set_offline(False)
    expect(page.locator("#sign-in-again")).to_be_visible()
    assert kept_on_the_phone(page) == ["saved"]


def test_my_recordings_plays_and_deletes(page, server):
    join(page, server)
    take(page, 2.5)
    expect(page.locator("#feedback")).to_contain_text("to go")
    page.locator("#my-recordings").click()
    page.locator("#take-list [data-act=play]").click()
    expect(page.locator("#take-player")).not_to_have_js_property("currentTime", 0)
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Delete").click()
    expect(page.locator("#takes-problem")).to_have_text("You have no recordings yet.")
    button(page, "Back to recording").click()
    expect(page.locator("#credited")).to_have_text("0:00")


def test_offline_it_holds_every_picture_and_a_new_version_sends_the_old_takes(phone, page, server):
    join(page, server)
    kept = "caches.open('batao-pictures').then((cache) => cache.keys()).then((all) => all.length)"
    until(lambda: page.evaluate(kept) == 12, "the pictures")
    until(lambda: page.evaluate("caches.match(location.pathname).then(Boolean)"), "the page")
    installable = phone.new_cdp_session(page).send("Page.getInstallabilityErrors")
    assert {error["errorId"] for error in installable["installabilityErrors"]} <= {"in-incognito"}
    old_script = page.locator("script[type=module]").get_attribute("src")

    server.stop()
    phone.new_cdp_session(page).send("Network.clearBrowserCache")
    page.reload()
    for _ in range(12):
        expect(page.locator("#picture")).not_to_have_js_property("naturalWidth", 0)
        take(page, 0.1)
    expect(page.locator("#waiting")).to_have_text("Waiting to send: 12")
    page.goto("about:blank")

    newer = shutil.copytree(ROOT / "collector", server.folder / "newer/collector")
    with (newer / "recorder/static/recorder/main.js").open("a") as script:
        script.write("// changed\n")
    server.environment["PYTHONPATH"] = str(newer.parent)
    server.start()
    page.goto(f"{server.url}/c/demo/")
    expect(page.locator("#count")).to_have_text("12")
    assert page.locator("script[type=module]").get_attribute("src") != old_script
    until(
        lambda: not page.evaluate("(old) => caches.match(old).then(Boolean)", old_script), "tidying"
    )
