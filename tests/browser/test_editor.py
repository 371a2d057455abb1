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
from tests.browser.editor_site import MODULE, doubting, hand_out, open_editor, signed_in, talk
from tests.support.needs import program
from tests.support.server import BATAO, Server, until

JOBS = {
    "whole": talk("a dog run in the park", "yes it does call Mina now", "so", "it is", each_s=4),
    "scripts": talk("একটি ছেলে নদীর ধারে দাঁড়িয়ে আছে।", "ایک لڑکا دریا کے کنارے کھڑا ہے۔", "<b>x</b>"),
    "offline": talk("one", "two"),
    "refused": talk("one"),
    "tabs": talk("one", "two"),
    "returned": talk("one two", "three four"),
    "sound": talk("one", "two", each_s=30),
    "marked": talk("hello", "I am Mina", "and Ravi"),
    "left-closed": talk("a quokka"),
    "left-open": talk("a quokka"),
    "moved": talk("stays"),
    "signed-out": talk("mine"),
    "doubts": doubting(
        talk("ഒരു കുട്ടി പുഴയുടെ തീരത്ത് നിൽക്കുന്നു", "एक क्षत्रिय नदी के किनारे खड़ा है"),
        *("കുട്ടി", "നിൽക്കുന്നു", "क्षत्रिय"),
    ),
    "standard": talk("हम मीना हैं जा रए", "ठीक है", "हां", each_s=4)
    | {"standard_text": "हम मीणा हैं जा रहे\n\nहाँ"},
    "quiet": talk("one", each_s=30),
    "clips": talk("one", "two", "three", "four", "five") | {"spans": [[2000, 4000], [6000, 8000]]},
    "taken": talk("one"),
    "first-check": talk("one", each_s=1),
    "second-check": talk("two", each_s=20),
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


def save_elsewhere(page, job, **fields):
    change = {key: job[key] for key in ("version", "document")} | {"id": str(uuid.uuid4())}
    token = {it["name"]: it["value"] for it in page.context.cookies()}["csrftoken"]
    url = f"/api/v1/campaigns/demo/transcripts/{job['id']}"
    assert page.request.put(url, data=change | fields, headers={"X-CSRFToken": token}).ok


def test_keys_alone_take_a_draft_to_a_release(tab, site, tmp_path):
    page = tab("whole")
    press(page, "Home" + " ArrowRight" * 9 + " s Alt+g 1 Enter Escape")
    press(page, "Alt+Period Home" + " ArrowRight" * 11 + " Shift+Enter Alt+w 1")
    page.reload()
    expect(page.locator("#text")).to_have_value("yes it does")
    press(page, "Control+Enter")
    expect(page.locator("#news")).to_contain_text("Still to do: 4")
    press(page, "Enter Alt+c Enter Alt+x Control+z Alt+w 2 Alt+j Enter")
    expect(page.locator(".personal p")).to_have_text("call Mina now")
    press(page, "Control+Enter")
    page.wait_for_url(f"**/{site.jobs['scripts']}/")
    expect(page.locator("#news")).to_contain_text("Submitted")

    page = tab("whole", "checker")
    press(page, "Control+Enter Tab Enter")
    page.wait_for_url("**/transcripts/")
    export = [BATAO, "export", "demo", "--format", "sstt", "--out", tmp_path / "out"]
    subprocess.run(export, env=site.environment, check=True, capture_output=True)
    clips = [json.loads(path.read_text()) for path in tmp_path.glob("out/sstt/*")]
    [clip] = [each for each in clips if each["text_state"] == "verified"]
    assert clip["text"] == "a dog runs [noise] in the park yes it does [personal] so it is"
    assert [each["speaker"] for each in clip["segments"]] == ["0", "1", "0", "1"]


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
    expect(page.locator("#news")).to_contain_text("different speakers")
    press(page, "Alt+w 2")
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


def test_work_that_the_server_refuses_is_never_said_to_be_saving(tab, site):
    def too_large(route):
        route.fulfill(status=413, json={"detail": "That is too large."})

    page = tab("refused")
    page.route(f"**/api/**/{site.jobs['refused']}", too_large)
    page.keyboard.type(" more")
    press(page, "Enter")
    expect(page.locator("#saving")).to_contain_text("Not saved")
    with page.expect_response(lambda answer: answer.request.post_data_json["action"] == "submit"):
        press(page, "Control+Enter")
    page.wait_for_timeout(200)
    expect(page.locator("#saving")).to_contain_text("Not saved")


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


def test_a_second_line_follows_the_first_and_is_checked(tab, site):
    page = tab("standard", prepare=cut_off)
    first, second = page.locator("#text"), page.locator("#standard-text")
    lines = page.locator(".standard p")
    press(page, "Escape Alt+Period Home" + " Control+ArrowRight" * 3 + " Shift+Enter")
    expect(lines).to_have_text(["हम मीणा हैं", "जा रहे", "हाँ"])
    snap(page, "editor-standard")
    press(page, "Control+z")
    expect(second).to_have_value("हम मीणा हैं जा रहे")
    press(page, "Control+Shift+z Enter")
    expect(second).to_be_focused()
    expect(page.locator("#news")).to_contain_text("Check its standard spelling")
    press(page, "Enter Alt+Shift+s")
    page.keyboard.insert_text("।")
    expect(first).to_have_value("ठीक है")
    press(page, "Enter Enter Alt+c")
    until(lambda: "हाँ" in kept(page) and "मीणा" not in kept(page), "the local copy")
    page.reload()
    expect(lines).to_have_text(["", "जा रहे", "ठीक है।", "हाँ"])
    page.set_viewport_size({"width": 360, "height": 800})
    snap(page, "editor-standard-narrow")
    page.evaluate("window.fetch = real; dispatchEvent(new Event('online'))")
    saved(page)
    segments = stored(page, site.jobs["standard"])["document"]["segments"]
    assert [each.get("standard_text") for each in segments] == [None, "जा रहे", "ठीक है।", "हाँ"]
    expect(tab("quiet").locator(".standard, #standard:visible")).to_have_count(0)


def test_a_personal_mark_reaches_every_local_copy(tab, site):
    closed = tab("marked", prepare=cut_off)
    type_unsent(closed, " too")
    press(closed, "ArrowDown ArrowDown Alt+c")
    until(lambda: "Ravi" not in kept(closed), "its own mark")
    closed.reload()
    expect(closed.locator(".personal p")).to_have_text("and Ravi")
    closed.goto("/console/demo/transcripts/")
    assert "Mina" in kept(closed)

    elsewhere = stored(closed, site.jobs["marked"])
    elsewhere["document"]["segments"][1]["personal"] = True
    save_elsewhere(closed, elsewhere)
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


def test_doubtful_words_are_marked_until_they_are_changed_or_reviewed(tab):
    page = tab("doubts")
    marks, keyboard = page.locator("#rows mark"), page.context.new_cdp_session(page)
    expect(marks).to_have_text(["കുട്ടി", "നിൽക്കുന്നു", "क्षत्रिय"])
    snap(page, "editor-doubts")
    expect(marks.first).to_have_css("padding", "0px")  # Or it would drift from the typed word.
    press(page, "Home Alt+z")
    for text in ("k", "kutti", "കുട്ടികൾ"):
        place = {"selectionStart": len(text), "selectionEnd": len(text)}
        keyboard.send("Input.imeSetComposition", {"text": text} | place)
    keyboard.send("Input.insertText", {"text": "രണ്ട് കുട്ടികൾ"})
    assert rows(page)[0] == "ഒരു രണ്ട് കുട്ടികൾ പുഴയുടെ തീരത്ത് നിൽക്കുന്നു"
    expect(marks).to_have_text(["നിൽക്കുന്നു", "क्षत्रिय"])
    page.set_viewport_size({"width": 360, "height": 800})
    snap(page, "editor-doubts-narrow")
    press(page, "Control+z")
    expect(marks).to_have_count(3)
    marks.last.click(position={"x": 1, "y": 8})
    assert page.locator("#text").evaluate("(box) => box.selectionStart") == len("एक ")
    press(page, "Enter")
    expect(marks).to_have_text(["കുട്ടി", "നിൽക്കുന്നു"])
    saved(page)


# Puts a listener on whatever the page connects to the speakers, and on what feeds that.
EARS = """const connect = AudioNode.prototype.connect;
window.ears = [];
AudioNode.prototype.connect = function (to) {
    ears.push(connect.call(this, new AnalyserNode(this.context, { fftSize: 32768 })));
    return connect.call(this, to);
};
window.peaks = () => ears.map((ear) => {
    const samples = new Float32Array(ear.fftSize);
    ear.getFloatTimeDomainData(samples);
    return Math.max(...samples);
});"""


def test_gain_pausing_while_typing_and_skipping(tab, site):
    page = tab("quiet", prepare=lambda page: page.add_init_script(EARS))
    press(page, "Alt+Shift+BracketRight Alt+Shift+BracketRight Alt+r")
    until(lambda: page.evaluate("Math.abs(peaks()[1] / peaks()[0] - 4) < 0.1"), "12 dB more")
    page.keyboard.type(" a")
    assert not player(page, "player.audio.paused")
    press(page, "Alt+Period Alt+Shift+q")
    page.keyboard.type(" b")
    assert player(page, "player.audio.paused")
    until(lambda: not player(page, "player.audio.paused"), "the sound to go on")
    press(page, "Alt+Shift+q Alt+Shift+Backslash")
    page.get_by_label("Too hard to hear").check()
    snap(page, "editor-skip")
    named = uuid.UUID(stored(page, site.jobs["quiet"])["next"])
    site.sql(f"UPDATE recordings_recording SET status = 'rejected' WHERE uuid = '{named.hex}'")
    page.get_by_role("button", name="Skip it").click()
    expect(page.locator("#news")).to_contain_text("Skipped. This is the next")
    expect(page.locator("#gain")).to_have_text("0 dB")
    assert str(named) not in page.url
    assert site.sql("SELECT reason FROM transcripts_skip") == [("unclear",)]


def test_rows_stay_inside_the_parts_to_transcribe(tab):
    page = tab("clips")
    expect(page.locator("#parts")).to_contain_text("2 parts")
    press(page, "Escape Alt+Shift+Comma Alt+j")
    expect(page.locator("#news")).to_contain_text("inside one of the parts")
    expect(page.locator(".times")).to_have_text(["0:02.0–0:04.0", "0:06.0–0:08.0"])
    snap(page, "editor-parts")
    press(page, "Alt+x Enter Control+Enter")
    expect(page.locator("#news")).to_contain_text("Part 1 has no words")
    saved(page)


def test_saving_stops_once_the_work_is_someone_elses(tab, site):
    page, sent = tab("taken", prepare=lambda page: page.clock.install()), []
    page.on("request", lambda request: request.method == "PUT" and sent.append(request))
    save_elsewhere(page, stored(page, site.jobs["taken"]), action="skip", reason="known")
    page.keyboard.type(" more")
    page.clock.fast_forward(2000)
    expect(page.locator("#saving")).to_contain_text("no longer yours")
    page.clock.fast_forward(10_000)
    expect(page.locator("#text")).not_to_be_editable()
    assert ("one more" in kept(page), len(sent)) == (True, 1)


def test_a_second_press_does_not_approve_the_next_one_unheard(tab, site):
    page, jobs = tab("first-check"), [site.jobs["first-check"], site.jobs["second-check"]]
    for job in (stored(page, each) for each in jobs):
        job["document"]["segments"][0]["reviewed"] = True
        save_elsewhere(page, job, action="submit")
    page = tab("first-check", "checker")
    press(page, "Alt+r")
    until(lambda: player(page, "player.at > 900"), "the whole of it")
    press(page, "Control+Enter")
    expect(page.locator("#news")).to_contain_text("Approved. This is the next")
    press(page, "Control+Enter")
    expect(page.locator("#heard")).to_contain_text("of its 0:20")
    snap(page, "editor-unheard")
    press(page, "Control+Enter Enter")
    assert [stored(page, each)["state"] for each in jobs] == ["verified", "submitted"]
    claimed = "SELECT count(*) FROM transcripts_transcript WHERE claimed_until IS NOT NULL"
    assert site.sql(claimed) == [(1,)]
