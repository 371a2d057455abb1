"""What goes wrong between a microphone and a saved take."""

import hashlib

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, agree_and_fill, chromium, join, kept_on_the_phone, record
from tests.support.clips import wav
from tests.support.server import until

KEEP_TRACKS = """
const real = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wish) => {
    const stream = await real(wish);
    window.track = stream.getTracks()[0];
    track.enabled = !window.dead;
    return stream;
};
"""
# The page's policy forbids fetching a blob, so the one that plays is noted as it is made.
KEEP_BLOBS = """
const make = URL.createObjectURL, blobs = {};
URL.createObjectURL = (blob) => { const url = make(blob); blobs[url] = blob; return url; };
window.playing = async () => [...new Uint8Array(await blobs[player.src].arrayBuffer())];
"""
LOCK_SCREEN = """() => {
    Object.defineProperty(document, "hidden", { value: true, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
    delete document.hidden;
}"""


def test_what_is_sent_is_the_take_last_heard(page, server):
    page.add_init_script(KEEP_BLOBS)
    join(page, server)
    record(page, 0.6)
    page.locator("#play").click()
    record(page, 2.5, "#again")
    page.locator("#play").click()
    heard = bytes(page.evaluate("playing()"))

    page.locator("#again").click()
    page.wait_for_timeout(700)
    page.locator("#cancel").click()
    expect(page.locator("#save")).to_be_visible()
    assert bytes(page.evaluate("playing()")) == heard
    page.locator("#save").click()
    expect(page.locator("#feedback")).to_contain_text("to go")
    [(sha256, device)] = server.sql("SELECT sha256, device FROM recordings_recording")
    assert sha256 == hashlib.sha256(heard).hexdigest()
    for processing in ("echoCancellation", "noiseSuppression", "autoGainControl"):
        assert f'"{processing}": false' in device
    assert kept_on_the_phone(page) == []


def test_an_interruption_keeps_what_was_said_and_the_next_take_works(page, server):
    page.add_init_script(KEEP_TRACKS)
    join(page, server)
    for cause, told in [
        (LOCK_SCREEN, "when you left the page"),
        ("track.dispatchEvent(new Event('mute'))", "was interrupted"),
        ("track.stop()", "was interrupted"),
    ]:
        page.locator("#start").click()
        expect(page.locator("#timer")).to_have_text("0:01")
        page.evaluate(cause)
        expect(page.locator("#problem")).to_contain_text(told)
        assert page.evaluate("track.readyState") == "ended"
        page.locator("#save").click()
    voiced = "SELECT count(*) FROM recordings_recording WHERE voiced_ms > 300"
    until(lambda: server.sql(voiced) == [(3,)], "three takes with speech")


def test_an_interrupted_retake_keeps_the_longer_earlier_take(page, server):
    page.add_init_script(KEEP_BLOBS)
    join(page, server)
    record(page, 3)
    earlier = page.evaluate("playing()")
    page.locator("#again").click()
    expect(page.locator("#stop")).to_be_visible()
    page.evaluate(LOCK_SCREEN)
    expect(page.locator("#problem")).to_contain_text("kept your earlier recording")
    assert page.evaluate("playing()") == earlier


def test_a_microphone_that_dies_is_caught_on_the_phone(page, server):
    page.add_init_script(KEEP_TRACKS)
    join(page, server)
    page.evaluate("window.dead = true")
    record(page, 1)
    expect(page.locator("#problem")).to_contain_text("We heard nothing")
    expect(page.locator("#save")).to_be_hidden()
    page.evaluate("window.dead = false")
    record(page, 1, "#again-first")
    expect(page.locator("#save")).to_be_visible()


@pytest.mark.parametrize(
    ("allow", "agent", "told"),
    [
        (True, None, "We heard nothing"),
        (False, None, "microphone is blocked"),
        (False, "Mozilla/5.0 (Linux; Android 12; wv) Instagram 300", "Open this page in Chrome"),
    ],
)
def test_the_microphone_check_names_the_cause(playwright, server, tmp_path, allow, agent, told):
    (tmp_path / "silence.wav").write_bytes(wav(np.zeros(16000)))
    with chromium(playwright, tmp_path / "silence.wav", allow) as browser:
        page = browser.new_page(**PHONE, user_agent=agent)
        page.goto(f"{server.url}/c/demo/")
        agree_and_fill(page)
        page.locator("#check-start").click()
        expect(page.locator("#check-result")).to_contain_text(told)


def test_plain_http_is_explained_before_anything_else(page, server):
    def from_loopback(route):
        route.fulfill(
            response=route.fetch(url=route.request.url.replace("http://lab.test", server.url))
        )

    page.route("http://lab.test/**", from_loopback)
    page.goto("http://lab.test/c/demo/")
    expect(page.locator("#obstacle")).to_contain_text("starts with https")
    page.unroute_all(behavior="ignoreErrors")


def test_a_format_that_gives_an_empty_file_is_explained_and_not_used_again(page, server):
    page.add_init_script(
        """const real = Object.getOwnPropertyDescriptor(MediaRecorder.prototype, "ondataavailable");
        Object.defineProperty(MediaRecorder.prototype, "ondataavailable", {
            set(handler) { if (!this.mimeType.includes("webm")) real.set.call(this, handler); },
        });"""
    )
    join(page, server)
    page.locator("#start").click()
    expect(page.locator("#timer")).to_have_text("0:02")
    page.locator("#stop").click()
    expect(page.locator("#problem")).to_contain_text("recorded nothing")
    record(page, 1)
    page.locator("#save").click()
    expect(page.locator("#count")).to_have_text("1")


def test_a_browser_like_safari_records_mp4(page, server):
    page.add_init_script("Object.defineProperty(navigator, 'vendor', { value: 'Apple Computer' })")
    join(page, server)
    record(page, 0.5)
    page.locator("#save").click()
    expect(page.locator("#count")).to_have_text("1")
    assert '"mimeType": "audio/mp4' in server.sql("SELECT device FROM recordings_recording")[0][0]


@pytest.mark.parametrize(
    "fault",
    [
        "IDBObjectStore.prototype.put = () => { throw new DOMException('', 'QuotaExceededError') }",
        "for (const name of ['indexedDB', 'localStorage']) Object.defineProperty(window, name, "
        "{ get() { throw new DOMException('', 'SecurityError') } })",
    ],
    ids=["full", "blocked"],
)
def test_failed_storage_is_said_aloud_and_the_take_still_goes(page, server, fault):
    page.add_init_script(fault)
    join(page, server)
    record(page, 2.5)
    expect(page.locator("#obstacle")).to_contain_text("storage is full or blocked")
    page.locator("#save").click()
    expect(page.locator("#feedback")).to_contain_text("to go")
