"""Which picture comes next, and what happens at the end."""

from playwright.sync_api import expect

from tests.browser.driver import button, join, record
from tests.support.server import until


def test_two_tabs_move_on_together(phone, page, server):
    join(page, server)
    other = phone.new_page()
    other.goto(page.url)
    seen = []
    for tab, act in [(page, "#skip"), (other, "#save"), (page, "#save"), (other, "#skip")]:
        for earlier in seen:
            expect(tab.locator("#picture")).not_to_have_attribute("src", earlier)
        expect(tab.locator("#picture")).to_be_visible()
        seen.append(tab.locator("#picture").get_attribute("src"))
        if act == "#save":
            record(tab, 0.3)
        tab.locator(act).click()
    assert len(set(seen)) == 4
    for tab in (page, other):
        expect(tab.locator("#count")).to_have_text("2")


def test_running_out_says_so_and_offers_the_skipped_but_not_the_reported(page, server):
    server.sql(
        "UPDATE campaigns_poolentry SET retired = 1 WHERE id NOT IN "
        "(SELECT id FROM campaigns_poolentry WHERE kind = 'picture' LIMIT 2)"
    )
    join(page, server)
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("#report").click()
    skipped = page.locator("#picture").get_attribute("src")
    page.locator("#skip").click()
    expect(page.get_by_text("You have been through everything")).to_be_visible()
    until(lambda: server.sql("SELECT 1 FROM campaigns_speaker WHERE ran_out_at"), "the note")

    page.locator("#show-skipped").click()
    expect(page.locator("#picture")).to_be_visible()
    expect(page.locator("#picture")).to_have_attribute("src", skipped)
    record(page, 0.3)
    page.locator("#save").click()
    page.locator("#show-skipped").click()
    expect(page.locator("#problem")).to_have_text("You have no skipped ones left.")


def test_qualifying_is_celebrated_once_and_says_what_comes_next(page, server):
    server.sql("UPDATE campaigns_terms SET required_s = 1, qualifying_pay = 100")
    join(page, server)
    record(page, 3)
    page.locator("#save").click()
    expect(page.locator("#qualified-next")).to_contain_text("You get ₹100")
    button(page, "Record more").click()
    page.wait_for_function("() => !history.state?.depth")
    page.reload()
    expect(page.locator("#start")).to_be_visible()


def test_a_pause_stops_new_takes_and_says_so(page, server):
    join(page, server)
    record(page, 0.3)
    server.sql("UPDATE campaigns_campaign SET state = 'paused'")
    page.locator("#save").click()
    expect(page.locator("#problem")).to_contain_text("Recording has stopped")
    expect(page.locator("#count")).to_have_text("1")


def test_a_picture_that_fails_to_load_says_so_and_is_tried_again(phone, page, server):
    phone.route("**/pictures/*", lambda route: route.abort())
    join(page, server)
    expect(page.locator("#question")).to_contain_text("has not loaded yet")
    phone.unroute("**/pictures/*")
    expect(page.locator("#picture")).to_be_visible()
    expect(page.locator("#question")).to_be_hidden()
