"""The profile form offers only a state's own districts, and a full cell says so."""

import json

from playwright.sync_api import expect

from tests.browser.driver import snap
from tests.support.server import until

STATES = [{"value": name.lower(), "label": name} for name in ("Bihar", "Goa", "Abroad")]
DISTRICTS = [
    {"value": name.lower(), "label": name, "parent": state}
    for state, name in [("bihar", "Patna"), ("bihar", "Gaya"), ("goa", "Panaji")]
]
QUESTIONS = [
    {"key": "state", "label": "State", "required": True, "choices": STATES},
    {"key": "district", "label": "District", "required": True, "choices": DISTRICTS}
    | {"depends_on": "state"},
]
NOBODY_FROM_PATNA = """INSERT INTO campaigns_quota
    (campaign_id, answers, gender, language, min_age, max_age, speakers)
    SELECT id, '{"district": "patna"}', '', '', 0, 120, 0 FROM campaigns_campaign"""


def fill_in(page, state):
    page.locator("#eligible").click()
    page.locator("#agree").click()
    expect(page.locator("#answer-district")).to_be_hidden()
    page.locator("#name").fill("Test Speaker")
    for name, value in [("birth_month", "1"), ("birth_year", "2001"), ("gender", "female")]:
        page.locator(f"#{name}").select_option(value)
    page.locator("#answer-state").select_option(state)


def test_districts_follow_the_state_offline_and_a_full_one_is_named(phone, page, server):
    server.sql(f"UPDATE campaigns_campaign SET questions = '{json.dumps(QUESTIONS)}'")
    server.sql(NOBODY_FROM_PATNA)
    page.goto(f"{server.url}/c/demo/")
    until(lambda: page.evaluate("caches.match('/c/demo/').then(Boolean)"), "the page to be kept")
    phone.set_offline(True)
    page.reload()
    fill_in(page, "goa")
    district = page.locator("#answer-district")
    district.select_option("panaji")
    page.locator("#answer-state").select_option("bihar")
    expect(district.locator("option")).to_have_text(["Choose", "Patna", "Gaya"])
    district.select_option("patna")
    snap(page, "districts")

    phone.set_offline(False)
    page.locator("#join").click()
    expect(page.locator("#turned-away-why")).to_contain_text("in this group for now: Patna.")
    page.locator("#turned-away button").click()
    fill_in(page, "abroad")
    page.locator("#join").click()
    expect(page.locator("#check-start")).to_be_visible()
