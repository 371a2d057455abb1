"""The whole flow in each browser and format, judged by what the server stored."""

import io
import json
import re

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from qc.audio.decode import decode
from qc.rules import Rules
from tests.browser.driver import join, record
from tests.browser.firefox import firefox
from tests.browser.sound_server import speaking_microphone
from tests.support.clips import speech, wav
from tests.support.server import until

SECONDS = 4
GAINED = re.compile(r"\+[1-9]\d* s")
ONLY_MP4 = """
const supports = MediaRecorder.isTypeSupported;
MediaRecorder.isTypeSupported = (type) => type.includes("mp4") && supports(type);
"""


@pytest.fixture
def endless_speech(tmp_path):
    path = tmp_path / "endless.wav"
    path.write_bytes(wav(np.tile(decode(io.BytesIO(speech(1)), Rules()), 20)))
    return path


def assert_one_credited_take(server, container, agent):
    [(status, credited_ms, device)] = server.sql(
        "SELECT status, credited_ms, device FROM recordings_recording"
    )
    assert status == "accepted"
    assert credited_ms > 1000
    assert agent in json.loads(device)["userAgent"]
    [original] = server.data.glob("**/originals/*/*")
    with av.open(original) as stored:
        assert container in stored.format.name.split(",")


@pytest.mark.parametrize("container", ["webm", "mp4"])
def test_chromium(page, server, container):
    if container == "mp4":
        page.add_init_script(ONLY_MP4)
    join(page, server)
    expect(page.locator("#credited")).to_have_text("0:00")
    record(page, SECONDS)
    page.locator("#play").click()
    expect(page.locator("#player")).not_to_have_js_property("currentTime", 0)
    page.locator("#save").click()
    expect(page.locator("#feedback")).to_contain_text(GAINED)
    expect(page.locator("#credited")).not_to_have_text("0:00")
    assert_one_credited_take(server, container, "Chrome")


def test_firefox(server, endless_speech, tmp_path):
    with (
        speaking_microphone(endless_speech) as environment,
        firefox(tmp_path / "profile", environment) as browser,
    ):
        browser.open(f"{server.url}/c/demo/")
        browser.click("#eligible")
        browser.click("#agree")
        browser.type("#name", "Test Speaker")
        browser.type("#birth_year", "2001")
        for _ in range(browser.count("select:invalid")):
            browser.click("select:invalid option:nth-child(2)")
        for control in ("#join", "#check-start", "#check-passed", "#start"):
            browser.click(control)
        assert browser.read("#credited") == "0:00"
        until(lambda: browser.read("#timer") >= f"0:0{SECONDS}", "a few seconds of speech")
        browser.click("#stop")
        browser.click("#play")
        until(lambda: browser.read("#player", "currentTime"), "the take to play")
        browser.click("#save")
        assert GAINED.match(until(lambda: browser.read("#feedback"), "the check"))
        assert browser.read("#credited") != "0:00"
    assert_one_credited_take(server, "webm", "Firefox")
