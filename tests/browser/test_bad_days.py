"""Fifty takes through everything that goes wrong, and the server ends with each exactly once."""

import hashlib
import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, join, kept_on_the_phone, pick, record
from tests.support.server import until

MORE_QUESTIONS = """
from collector.campaigns.models import Campaign
from collector.campaigns.pool import add_pool
from stimuli.models import Pool
pool = Pool.objects.create(name="more")
for number in range(30):
    pool.stimuli.create(kind="question", name=str(number), text=f"Question {number}?")
add_pool(Campaign.objects.get(), pool)
"""
HEARD = """async () => {
    const main = document.querySelector("script[type=module]").src;
    const store = await import(new URL("takestore.js", main));
    const take = (await store.all()).find(({ state }) => state === "draft");
    return [take.uuid, [...new Uint8Array(await (await store.audioOf(take)).arrayBuffer())]];
}"""


@pytest.mark.long
def test_fifty_takes_arrive_exactly_once(browser, server):
    server.python(MORE_QUESTIONS)
    phone = browser.new_context(**PHONE)
    page = phone.new_page()
    join(page, server)
    until(
        lambda: page.evaluate("caches.match(location.pathname).then(Boolean)"), "the offline copy"
    )
    made, failed = {}, []

    def bad_gateway(route):
        failed.append(route.request.url)
        route.fulfill(status=502, body="Bad gateway")

    def save():
        take, audio = page.evaluate(HEARD)
        made[take.replace("-", "")] = hashlib.sha256(bytes(audio)).hexdigest()
        page.locator("#save").click()
        until(lambda: "draft" not in kept_on_the_phone(page), "the save")

    def takes(count):
        for _ in range(count):
            record(page, 0.15)
            save()

    takes(5)

    phone.set_offline(True)
    takes(6)
    page.reload()
    takes(6)
    expect(page.locator("#waiting")).to_contain_text(re.compile("Waiting to send: 1[23]"))
    phone.set_offline(False)
    expect(page.locator("#count")).to_have_text("17")

    phone.route("**/recordings/*", bad_gateway)
    takes(4)
    page.reload()
    takes(3)
    expect(page.locator("#waiting")).to_have_text("Waiting to send: 7")
    expect(page.locator("#count")).to_have_text("17")
    until(lambda: page.wait_for_timeout(20) or len(set(failed)) >= 7, "a 502 for each")
    phone.unroute("**/recordings/*")

    # The server stores these, and its answers never arrive.
    page.evaluate(
        """() => {
            const real = fetch;
            window.lost = 0;
            window.fetch = async (url, options) => {
                const response = await real(url, options);
                if (options?.method === "PUT" && ++window.lost) throw new TypeError("lost");
                return response;
            };
        }"""
    )
    takes(7)
    until(lambda: page.evaluate("lost") >= 7, "seven lost answers")
    page.reload()

    page.locator("#start").click()
    expect(page.locator("#timer")).to_have_text("0:02")
    with page.expect_event("crash"):
        for process in browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")[
            "processInfo"
        ]:
            if process["type"] == "renderer":
                os.kill(process["id"], signal.SIGKILL)
    page = phone.new_page()
    page.goto(f"{server.url}/c/demo/")
    expect(page.locator("#problem")).to_contain_text("We kept a recording")
    save()
    rescued = list(made)[-1]

    takes(3)
    server.stop(signal.SIGKILL)
    takes(4)
    page.reload()
    takes(4)
    server.start()
    phone.clear_cookies()
    page.reload()
    pick(page, "Test Speaker")
    for _ in range(7):
        takes(1)
        page.reload()

    expect(page.locator("#count")).to_have_text("50")
    until(lambda: kept_on_the_phone(page) == [], "an empty phone")
    assert len(made) == 50
    assert sorted(server.sql("SELECT uuid, sha256 FROM recordings_recording")) == sorted(
        made.items()
    )
    assert server.sql("SELECT count(DISTINCT stimulus_id) FROM recordings_recording") == [(50,)]
    length = "SELECT duration_ms FROM recordings_recording WHERE uuid = ? AND duration_ms"
    assert until(lambda: server.sql(length, rescued), "the check")[0][0] >= 1000
    phone.close()
