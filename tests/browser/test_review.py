"""The review queue in a real Chromium, by keyboard alone."""

import io
import re

import numpy as np
from playwright.sync_api import expect

from qc.audio.decode import decode
from qc.rules import Rules
from tests.browser import axe
from tests.browser.driver import snap
from tests.support.clips import speech, wav
from tests.support.factories import PASSWORD
from tests.support.server import Phone

STAFF = f"""
from accounts.models import User
from collector.campaigns.models import Campaign
Campaign.objects.update(spot_check_percent=0, second_review_percent=100)
for kind in ("reviewer", "coordinator"):
    user = User.objects.create_user(f"{{kind}}@example.org", "{PASSWORD}")
    Campaign.objects.get().roles.create(user=user, kind=kind)
"""
PLAYING = """async (after) => {
    const main = document.querySelector("script[src$='main.js']").src;
    const { player } = await import(new URL("player.js", main));
    while (!player.clip || player.clip.audio.paused || player.clip.audio.currentTime <= after) {
        await new Promise(requestAnimationFrame);
        if (player.clip?.audio.ended || performance.now() > 60000) return null;
    }
    const { audio, sound } = player.clip;
    return { id: sound.audio.split("/").at(-2), at: audio.currentTime, speed: audio.playbackRate,
             first_heard: audio.played.end(0) };
}"""


def signed_in(browser, server, kind, errors):
    page = browser.new_page(viewport={"width": 1200, "height": 760})
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
    page.goto(f"{server.url}/console/demo/review/")
    page.locator("[name=login]").fill(f"{kind}@example.org")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    return page


def test_the_queue_is_worked_by_keyboard_alone(browser, server, tmp_path):
    axe_source, errors = axe.fetch(tmp_path / "axe"), []
    server.python(STAFF)
    first, second = Phone(server), Phone(server)
    voice = decode(io.BytesIO(speech(2)), Rules())[: 3 * 16000]
    original = first.put(speech(1)).json()["id"]
    quiet = second.put(wav(np.concatenate([np.zeros(20 * 16000), voice]))).json()["id"]
    copy = second.put(speech(1)).json()["id"]
    assert second.settled()["held"] == 2

    def press(*keys, then):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#news")).to_contain_text(then)

    def look(name):
        snap(page, name)
        assert axe.violations(page, axe_source) == []

    page = signed_in(browser, server, "reviewer", errors)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    expect(page.locator("#flags")).to_contain_text(re.compile(r"\d+% silence"))
    assert page.evaluate(PLAYING, 0)["id"] == quiet
    page.keyboard.press("s")
    skipped = page.evaluate(PLAYING, 20)
    assert skipped["first_heard"] < 19
    assert any(copy in url for url in fetched)
    page.keyboard.press("2")
    look("review-held")
    page.route("**/review/decisions", lambda route: (route.fetch(), route.abort()), times=3)
    press("+", "a", then="may or may not be saved")
    expect(page.locator("#case")).to_have_attribute("data-recording", quiet)
    press("a", then="Accepted")

    expect(page.locator(".side")).to_have_count(2)
    assert page.evaluate(PLAYING, 0)["speed"] == 1.25
    page.keyboard.press("c")
    assert page.evaluate(PLAYING, 1)["id"] == original
    page.keyboard.press("Space")
    expect(page.locator("#playing")).to_have_text("Play")
    look("review-duplicate")
    press("p", then="Passed")
    expect(page.locator("#nothing")).to_be_visible()
    look("review-empty")
    press("u", then="Undone")
    press("r", "4", then="not about the picture")
    expect(page.locator("#nothing")).to_be_visible()
    press("u", then="Undone")
    assert second.get(f"recordings/{copy}")["status"] == "held"
    page.keyboard.press("r")
    look("review-reasons")
    press("Enter", then="Rejected")
    assert second.get(f"recordings/{copy}")["message"] == "The same audio was sent before"
    assert second.get(f"recordings/{quiet}")["status"] == "accepted"
    assert ('["long_pauses"]',) in server.sql("SELECT tags FROM recordings_decision")

    page = signed_in(browser, server, "coordinator", errors)
    expect(page.locator("#task")).to_have_text("Second opinion")
    press("r", "1", then="Second opinion saved")
    assert second.get(f"recordings/{quiet}")["status"] == "accepted"
    page.goto(f"{server.url}/console/demo/review/agreement/")
    look("review-agreement")
    page.get_by_role("button", name="Reject").press("Enter")
    expect(page.get_by_text("Disagreements to settle (0)")).to_be_visible()
    page.goto(f"{server.url}/console/demo/review/list/?status=rejected")
    page.get_by_label("Reason for rejecting").select_option("unclear")
    page.locator("#all").press("Space")
    page.locator("#all").press("Enter")
    look("review-list")
    page.get_by_role("button", name="Accept").press("Enter")
    expect(page.get_by_role("status").first).to_contain_text("accepted")
    assert second.get(f"recordings/{quiet}")["status"] == "accepted"
    look("review-decided")
    page.get_by_role("button", name="Undo", exact=True).press("Enter")
    expect(page.get_by_role("status").first).to_contain_text("Undid")
    assert second.get(f"recordings/{quiet}")["status"] == "rejected"
    assert errors == []
