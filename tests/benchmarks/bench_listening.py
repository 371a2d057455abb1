"""How long the listening before pay takes a reviewer who presses Pass as soon as it is offered."""

import statistics
import tempfile
import time

from playwright.sync_api import expect, sync_playwright

from tests.benchmarks.targets import Targets
from tests.browser.driver import snap
from tests.support.needs import program, shared
from tests.support.server import Phone, Server, until

PASSWORD = "a long enough password"
SPEAKERS, TAKES_EACH = 16, 3
TARGET_S = 3600 / 200
REVIEWER = f"""
from accounts.models import User
from collector.campaigns.models import Campaign
user = User.objects.create_user("reviewer@example.org", "{PASSWORD}")
Campaign.objects.get().roles.create(user=user, kind="reviewer")
"""


def fill(server):
    clips = sorted(path for path in shared("vaani").rglob("*.*") if path.suffix != ".tsv")
    server.sql("UPDATE campaigns_terms SET required_s = 10, qualifying_pay = 100")
    server.python(REVIEWER)
    for number in range(SPEAKERS):
        phone = Phone(server)
        for path in clips[number * TAKES_EACH : (number + 1) * TAKES_EACH]:
            phone.put(path.read_bytes()).raise_for_status()
        assert phone.settled()["qualified"]
    until(
        lambda: not server.sql("SELECT 1 FROM jobs_job WHERE lane = 'slow' AND state != 'done'"),
        "jobs",
    )


def seconds_for_each(page, server):
    page.goto(f"{server.url}/console/demo/review/listen/")
    page.locator("[name=login]").fill("reviewer@example.org")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.locator("#who").wait_for()
    page.keyboard.press("1")
    times = []
    for left in range(SPEAKERS - 1, -1, -1):
        started = time.monotonic()
        page.wait_for_function("() => !document.querySelector('#pass').disabled")
        if left == 1:
            snap(page, "listening")
        page.keyboard.press("p")
        expect(page.locator("main")).to_contain_text(f"Waiting to be heard: {left}")
        times.append(time.monotonic() - started)
    return times


def main():
    targets = Targets()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder) as server,
        sync_playwright() as tool,
    ):
        fill(server)
        browser = tool.chromium.launch(executable_path=program("chromium", "google-chrome"))
        times = seconds_for_each(browser.new_page(), server)
    mean = statistics.mean(times)
    figure = (
        f"{mean:.1f} s a speaker (longest {max(times):.1f}), so {mean * 200 / 60:.0f} min for 200"
    )
    targets.expect(mean <= TARGET_S, f"{figure}, extrapolated from {SPEAKERS}")
    targets.finish()


if __name__ == "__main__":
    main()
