"""A guest downloads their data and withdraws, from the recorder."""

import zipfile

from playwright.sync_api import expect

from tests.browser import axe
from tests.browser.driver import button, join, kept_on_the_phone, snap, take
from tests.support.server import until

FITS = "document.documentElement.scrollWidth <= 320"


def test_a_guest_downloads_and_withdraws(page, server, tmp_path):
    axe_source = axe.fetch(tmp_path)

    def check(screen):
        expect(page.locator(f"#{screen}")).to_be_visible()
        snap(page, screen)
        assert axe.violations(page, axe_source) == []
        assert page.evaluate(FITS)

    page.set_viewport_size({"width": 320, "height": 640})
    server.sql("UPDATE campaigns_terms SET required_s = 1, qualifying_pay = 500")
    join(page, server)
    take(page, 4)
    expect(page.locator("#qualified")).to_be_visible()
    page.locator("#record-more").click()
    page.evaluate(
        """() => {
            const real = window.fetch;
            window.fetch = (url, how) => how?.method === "PUT" ? Promise.reject() : real(url, how);
        }"""
    )
    take(page)
    until(lambda: kept_on_the_phone(page) == ["saved"], "a take that waits")
    [(speaker,)] = server.sql("SELECT uuid FROM campaigns_speaker")

    page.locator("#who").click()
    button(page, "My data").click()
    check("my-data")
    with page.expect_download() as download:
        button(page, "Download my data").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert b"Test Speaker" in archive.read("profile.json")
        assert sum(name.endswith(".webm") for name in archive.namelist()) == 1

    button(page, "Withdraw and erase my data").click()
    check("withdraw")
    expect(page.locator("#withdraw-pay")).to_be_visible()
    button(page, "Erase everything").click()
    check("withdrawn")
    assert kept_on_the_phone(page) == []
    remembered = page.evaluate("JSON.stringify(localStorage)")
    assert "Test Speaker" not in remembered
    assert speaker not in remembered.replace("-", "")
    assert server.sql("SELECT count(*) FROM recordings_recording") == [(0,)]

    expect(page.get_by_text("Earned with erased recordings")).to_be_visible()
    page.goto(f"{server.url}/c/demo/")
    expect(page.locator("#eligible")).to_be_visible()
