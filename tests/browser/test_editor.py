"""The transcript editor in a real Chromium."""

import json
import re
import shutil
import subprocess
import uuid

import pytest
from playwright.sync_api import expect

from tests.browser import axe
from tests.browser.driver import snap
from tests.browser.editor_site import MODULE, hand_out, open_editor, signed_in, talk
from tests.support.needs import program
from tests.support.server import BATAO, Server, until

JOBS = {
    "whole": talk("a dog run in the park", "yes it does call Mina now", "so", "it is", each_s=4),
    "scripts": talk("একটি ছেলে নদীর ধারে দাঁড়িয়ে আছে।", "ایک لڑکا دریا کے کنارے کھڑا ہے۔", "<b>x</b>"),
    "offline": talk("one", "two"),
    "tabs": talk("one", "two"),
    "returned": talk("one two", "three four"),
    "sound": talk("one", "two", each_s=30),
    "marked": talk("hello", "I am Mina", "and Ravi"),
    "left-closed": talk("a quokka"),
    "left-open": talk("a quokka"),
    "moved": talk("stays"),
    "signed-out": talk("mine"),
}
WITHDRAW_AND_MOVE = """
from accounts.models import User
from collector.campaigns.models import Speaker
from collector.privacy.withdrawal import withdraw
from collector.transcripts.models import Transcript
for speaker in Speaker.objects.filter(recordings__uuid__in=["{left_closed}", "{left_open}"]):
    withdraw(speaker, Speaker.objects.all())
other = User.objects.get(email="checker@example.org")
Transcript.objects.filter(recording__uuid="{moved}").update(transcriber=other)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, vad, migrated_folder):
    folder = tmp_path_factory.mktemp("editor")
    shutil.copytree(migrated_folder, folder / "data")
    with Server(folder) as server:
        server.jobs = dict(zip(JOBS, hand_out(server, list(JOBS.values())), strict=True))
        yield server


@pytest.fixture(scope="module")
def people(browser, site):
    return {name: signed_in(browser, site, name) for name in ("writer", "checker")}


@pytest.fixture
def tab(people, site):
    pages, errors = [], []

    def note_if_blocked(line):
        # axe, which has no address, copies the waveform's style without its nonce.
        if "Content Security" in line.text and line.location["url"]:
            errors.append((line.text, line.location))

    def opened(job, who="writer", prepare=lambda page: None):
        pages.append(page := people[who].new_page())
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", note_if_blocked)
        prepare(page)
        return open_editor(page, site.jobs[job])

    yield opened
    for page in pages:
        page.close()
    assert errors == []


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def rows(page):
    return page.locator("#rows p").all_text_contents()


def player(page, expression):
    code = f"const {{ player }} = await ({MODULE})('player.js'); return {expression};"
    return page.evaluate(f"async () => {{ {code} }}")


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")
    assert page.url.split("/")[-2] not in page.evaluate("Object.keys(localStorage).join()")


def stored(page, job):
    return page.request.get(f"/api/v1/campaigns/demo/transcripts/{job}").json()


def test_keys_alone_take_a_draft_to_a_release(tab, site, tmp_path):
    page = tab("whole")
    press(page, "Home" + " ArrowRight" * 9 + " s Alt+g 1 Enter Escape")
    press(page, "Alt+Period Home" + " ArrowRight" * 11 + " Shift+Enter Alt+w 1")
    page.reload()
    expect(page.locator("#text")).to_have_value("yes it does")
    press(page, "Control+Enter")
    expect(page.locator("#news")).to_contain_text("Still to do: 4")
    press(page, "Enter Alt+c Enter Alt+x Control+z Alt+j Enter")
    expect(page.locator(".personal p")).to_have_text("call Mina now")
    press(page, "Control+Enter")
    page.wait_for_url(f"**/{site.jobs['scripts']}/")
    expect(page.locator("#news")).to_contain_text("Submitted")

    page = tab("whole", "checker")
    press(page, "Control+Enter")
    page.wait_for_url("**/transcripts/")
    export = [BATAO, "export", "demo", "--format", "sstt", "--out", tmp_path / "out"]
    subprocess.run(export, env=site.environment, check=True, capture_output=True)
    clips = [json.loads(path.read_text()) for path in tmp_path.glob("out/sstt/*")]
    [clip] = [each for each in clips if each["text_state"] == "verified"]
    assert clip["text"] == "a dog runs [noise] in the park yes it does [personal] so it is"
    assert [each["speaker"] for each in clip["segments"]] == ["0", "1", "0", "0"]


def test_other_scripts_input_methods_and_accessibility(tab, tmp_path):
    page, source = tab("scripts"), axe.fetch(tmp_path)
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "ki", "selectionStart": 2, "selectionEnd": 2})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "code": "Enter"})
    keyboard.send("Input.insertText", {"text": "কি"})
    press(page, "Control+Alt+x")  # AltGr, on Windows.
    assert rows(page)[0].endswith("আছে।কি")
    expect(page.locator("#progress")).to_have_text("0 of 3 reviewed")
    bengali_j = {"type": "rawKeyDown", "key": "র", "code": "KeyJ", "modifiers": 1}
    keyboard.send("Input.dispatchKeyEvent", bengali_j)
    assert rows(page)[1:] == ["<b>x</b>"]
    press(page, "Control+z Enter")
    expect(page.locator("#text")).to_have_css("direction", "rtl")
    snap(page, "editor-scripts")
    assert axe.violations(page, source) == []
    press(page, "Alt+Slash")
    snap(page, "editor-keys")
    assert axe.violations(page, source) == []
    press(page, "Escape")
    page.set_viewport_size({"width": 400, "height": 800})
    saved(page)
    snap(page, "editor-narrow")
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_work_outlives_a_lost_answer_and_a_lost_connection(tab, site):
    page, job, sent = tab("offline"), site.jobs["offline"], []

    def unreliable(route):
        if route.request.method != "PUT":
            return route.continue_()
        sent.append(route.request.post_data_json["id"])
        if len(sent) == 2:
            route.fetch()
        return route.abort() if len(sent) < 3 else route.continue_()

    page.route(f"**/api/**/{job}", unreliable)
    page.keyboard.type(" more")
    expect(page.locator("#saving")).to_contain_text("kept in this browser")
    page.keyboard.type(" still")
    with page.expect_event("requestfailed", lambda request: request.method == "PUT"):
        page.evaluate("dispatchEvent(new Event('online'))")
    page.reload()
    expect(page.locator("#text")).to_have_value("one more still")
    saved(page)
    assert sent[0] == sent[1]
    assert stored(page, job)["document"]["segments"][0]["text"] == "one more still"
    assert stored(page, job)["version"] == 2


def test_two_tabs_do_not_overwrite_each_other(tab, site):
    first, second = tab("tabs"), tab("tabs")
    first.keyboard.type(" first")
    saved(first)
    press(second, "ArrowDown")
    second.keyboard.type(" second")
    expect(second.locator("#aside")).to_contain_text("two second")
    second.reload()
    expect(second.locator("#aside")).to_contain_text("two second")
    snap(second, "editor-conflict")
    assert rows(second) == ["one first", "two"]
    second.get_by_role("button", name="Use this").click()
    saved(second)
    segments = stored(second, site.jobs["tabs"])["document"]["segments"]
    assert [each["text"] for each in segments] == ["one first", "two second"]


def test_dragging_restoring_and_returning(tab):
    page = tab("returned")
    track = page.locator("#track").bounding_box()

    def drag(from_s, to_s):
        page.mouse.move(track["x"] + track["width"] * from_s / 4, track["y"] + 40)
        page.mouse.down()
        page.mouse.move(track["x"] + track["width"] * to_s / 4, track["y"] + 40, steps=3)
        page.mouse.up()

    drag(2, 3)
    expect(page.locator(".times")).to_have_text(["0:00.0–0:03.0", "0:03.0–0:04.0"])
    page.get_by_role("button", name="Restore its turns").click()
    expect(page.locator(".times")).to_have_text(["0:00.0–0:02.0", "0:02.0–0:04.0"])
    page.get_by_role("button", name="Restore its text").click()
    assert rows(page) == ["one two", "three four"]
    drag(1, 1.5)
    press(page, "End Control+Shift+ArrowLeft Alt+c")
    page.get_by_role("button", name="Restore its text").click()
    assert rows(page) == ["one", "two", "", "three four"]
    expect(page.locator(".personal p")).to_have_text("two")
    press(page, "Enter Enter Enter Enter Control+Enter")
    expect(page.locator("#news")).to_contain_text("Submitted")

    page = tab("returned")
    press(page, "x Alt+x")
    expect(page.locator("#news")).to_contain_text("not change it")
    assert rows(page)[0] == "one"
    page = tab("returned", "checker")
    press(page, "Alt+Backslash")
    page.keyboard.type("Listen again")
    press(page, "Tab Enter")
    page.wait_for_url("**/transcripts/")
    expect(tab("returned").locator("#returned")).to_contain_text("Listen again")


def test_sound_outlives_a_failed_request_and_leads_the_video(tab, site):
    film = site.folder / "film.webm"
    source = ["-f", "lavfi", "-i", "color=size=32x32:rate=5:duration=60"]
    subprocess.run([program("ffmpeg"), "-v", "error", *source, film], check=True)

    def ranged(route, data, most):
        start = int(re.search(r"\d+", route.request.headers["range"])[0])
        part = data[start : start + most]
        place = f"bytes {start}-{start + len(part) - 1}/{len(data)}"
        headers = {"Content-Range": place, "Accept-Ranges": "bytes"}
        route.fulfill(status=206, body=part, headers=headers)

    def prepare(page):
        job = site.jobs["sound"]
        wav = page.request.get(f"/api/v1/campaigns/demo/transcripts/{job}/audio").body()
        with_video = stored(page, job) | {"video": "/film"}

        def failing(route):
            first = route.request.headers["range"] == "bytes=0-"
            return ranged(route, wav, 400_000) if first else route.fulfill(status=403)

        page.route("**/audio", failing)
        page.route(f"**/api/**/{job}", lambda route: route.fulfill(json=with_video))
        page.route("**/film", lambda route: ranged(route, film.read_bytes(), 10**6))

    page = tab("sound", prepare=prepare)
    press(page, "Alt+Equal ArrowDown")
    until(lambda: player(page, "player.at > 30500 && !player.audio.paused"), "sound", 15)
    assert player(page, "[player.audio.playbackRate, player.audio.src.includes('again')]") == [
        1.25,
        True,
    ]
    apart = "Math.abs(document.querySelector('video').currentTime * 1000 - player.at)"
    assert player(page, apart) < 300
    assert page.locator("video").evaluate("(video) => video.muted && !video.paused")


def kept(page):
    return page.evaluate("JSON.stringify(localStorage)")


def cut_off(page):
    """The page can read, but none of its changes arrives."""
    # Not a route, which may let through what a page sends as it unloads.
    page.add_init_script(
        """const real = (window.real = fetch);
        window.fetch = (url, how) => how?.method === "PUT" ? Promise.reject() : real(url, how);"""
    )


def type_unsent(page, text):
    page.keyboard.type(text)
    until(lambda: text in kept(page), "the local copy")


def test_a_personal_mark_reaches_every_local_copy(tab, people, site):
    closed = tab("marked", prepare=cut_off)
    type_unsent(closed, " too")
    press(closed, "ArrowDown ArrowDown Alt+c")
    until(lambda: "Ravi" not in kept(closed), "its own mark")
    closed.reload()
    expect(closed.locator(".personal p")).to_have_text("and Ravi")
    closed.goto("/console/demo/transcripts/")
    assert "Mina" in kept(closed)

    url = f"/api/v1/campaigns/demo/transcripts/{site.jobs['marked']}"
    elsewhere = stored(closed, site.jobs["marked"])
    elsewhere["document"]["segments"][1]["personal"] = True
    change = {key: elsewhere[key] for key in ("version", "document")} | {"id": str(uuid.uuid4())}
    token = {it["name"]: it["value"] for it in people["writer"].cookies()}["csrftoken"]
    assert closed.request.put(url, data=change, headers={"X-CSRFToken": token}).ok
    closed.reload()
    until(lambda: "Mina" not in kept(closed), "the other's mark")

    page = tab("marked")
    page.locator("#aside li", has_text="hello too").get_by_role("button").click()
    assert rows(page)[0] == "hello too"


def test_a_withdrawal_clears_its_copies_whether_open_or_not(tab, site):
    closed = tab("left-closed", prepare=cut_off)
    type_unsent(closed, " closed")
    closed.goto("/console/demo/transcripts/")
    moved = tab("moved", prepare=cut_off)
    type_unsent(moved, " moved")
    moved.close()
    opened = tab("left-open", prepare=cut_off)
    type_unsent(opened, " open")
    site.python(WITHDRAW_AND_MOVE.format(**{k.replace("-", "_"): v for k, v in site.jobs.items()}))

    closed.reload()
    expect(closed.get_by_role("status")).to_contain_text("gone from this browser")
    assert site.jobs["left-closed"] not in kept(closed)
    opened.evaluate("() => { window.fetch = window.real; }")
    opened.evaluate("dispatchEvent(new Event('online'))")
    expect(opened.get_by_role("status")).to_contain_text("gone from this browser")
    snap(opened, "editor-recalled")
    assert "quokka" not in kept(opened)
    assert "stays moved" in kept(opened)


def test_signing_out_warns_and_then_clears_that_persons_copies(browser, site):
    with signed_in(browser, site, "writer") as context:
        editor, page = context.new_page(), context.new_page()
        cut_off(editor)
        type_unsent(open_editor(editor, site.jobs["signed-out"]), " unsent")
        editor.evaluate("""([key]) => localStorage.setItem(
            key.replace(/:\\d+:/, ":999:"), localStorage.getItem(key).replace("unsent", "theirs"))
        """, editor.evaluate("Object.keys(localStorage)"))  # fmt: skip
        page.goto("/accounts/logout/")
        expect(page.get_by_role("alert")).to_contain_text("Signing out discards them")
        snap(page, "sign-out-with-unsent-work")
        assert "mine unsent" in kept(page)
        page.get_by_role("button", name="Sign out").click()
        editor.wait_for_url(lambda url: "transcripts" not in url)
        assert ("mine unsent" in kept(editor), "mine theirs" in kept(editor)) == (False, True)
