"""The example field campaign, from its file to a paid transcriber and each language's release."""

import io
import json
import re
import shutil
import subprocess
import tarfile

import pytest
from playwright.sync_api import expect

from tests.browser import axe
from tests.browser.driver import (
    PASSWORD,
    PHONE,
    as_wav,
    button,
    check_microphone,
    chromium,
    kept_on_the_phone,
    make_account,
    snap,
    take,
)
from tests.support.clips import speech
from tests.support.needs import ROOT
from tests.support.server import BATAO, Server, until

OWN = {
    "hi": ("हम शोध के लिए", "bihar", "gaya", {"आपके", "पितृपक्ष"}, {"कल", "बाज़ार"}),
    "bn": ("আমরা গবেষণার জন্য", "west-bengal", "purulia", {"আপনাদের", "ছৌ"}, {"আজ", "স্টেশনের"}),
}
HELD = """() => Object.keys(localStorage).filter((key) => key.endsWith(":prompts"))
    .flatMap((key) => JSON.parse(localStorage[key]))"""
EDITOR = re.compile(r"/transcripts/[0-9a-f-]{36}/")
IS_KEPT = "(url) => caches.match(url, { ignoreVary: true }).then(Boolean)"


def write_campaign(folder):
    """The example, opened, with spoken questions, two pictures, and one place in each cell."""
    folder = shutil.copytree(ROOT / "docs/examples/field", folder / "field")
    (folder / "aloud.webm").write_bytes(speech(3))
    (folder / "pictures").mkdir()
    for picture in sorted((ROOT / "stimuli/starter").rglob("*.webp"))[:2]:
        shutil.copy(picture, folder / "pictures")
    edits = {
        "campaign.toml": [('"draft"', '"open"'), ('"starter"', '"pictures/"')],
        "questions.csv": [(",\n", ",aloud.webm\n")],
        "quotas.csv": [(",40,", ",1,")],
    }
    for name, pairs in edits.items():
        for old, new in pairs:
            (folder / name).write_text((folder / name).read_text().replace(old, new))
    return folder / "campaign.toml"


def apply_to_join(page, server, language):
    consent, state, district, *_ = OWN[language]
    page.goto(f"{server.url}/c/field/")
    page.locator(f"[data-speak={language}]").click()
    page.locator("#eligible").click()
    expect(page.locator("#consent")).to_contain_text(consent)
    assert sum(own[0] in page.content() for own in OWN.values()) == 1
    page.locator("#agree").click()
    page.locator("#name").fill("Test Speaker")
    profile = {"birth_month": "1", "birth_year": "2001", "gender": "female"}
    for name, value in (profile | {"answer-state": state, "answer-district": district}).items():
        page.locator(f"#{name}").select_option(value)
    page.locator("#join").click()


def get_ready(page, server, language):
    """Join, and wait until the phone holds its speaker's own prompts, and no others."""
    apply_to_join(page, server, language)
    check_microphone(page)
    held, (*_, questions, sentences) = page.evaluate(HELD), OWN[language]
    assert {it["text"].split()[0] for it in held if it["audio"]} == questions
    assert {it["text"].split()[0] for it in held if it["kind"] == "sentence"} == sentences
    assert len(held) == 6
    own_page = "/c/field/?language=" + ("hi" if language == "hi" else "bn&speak=bn")
    for url in [own_page, *filter(None, (it["url"] or it["audio"] for it in held))]:
        until(lambda url=url: page.evaluate(IS_KEPT, url), url)


def work_offline(page, language, look):
    """Answer one spoken question, and see a picture and a sentence."""
    page.reload()
    expect(page.locator("#start")).to_be_visible()
    assert OWN[language][0] in page.locator("#consent").text_content()
    seen, voice = set(), page.locator("#spoken-question")
    while len(seen) < 3:
        shown = page.evaluate(HELD)[0]
        expect(page.locator("#question")).to_have_text(shown["text"])
        expect(page.locator("#read-aloud")).to_be_visible(visible=shown["kind"] == "sentence")
        expect(page.locator("#instructions")).to_be_visible(visible=shown["kind"] != "sentence")
        if shown["url"]:
            expect(page.locator("#picture")).not_to_have_js_property("naturalWidth", 0)
        if shown["kind"] not in seen:
            look(page, f"{language}-{shown['kind']}")
        if shown["audio"] and "question" not in seen:
            expect(voice).not_to_have_js_property("currentTime", 0)
            take(page, 2.5)
        else:
            page.locator("#skip").click()
        seen.add(shown["kind"])
    until(lambda: kept_on_the_phone(page) == ["saved"], "the take to be saved")


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def transcribe_and_pay(browser, desk, look):
    desk.goto("/console/field/people/")
    desk.get_by_label("Name", exact=True).fill("Transcriber")
    desk.get_by_label("Role", exact=True).select_option("reviewer")
    desk.get_by_label("Bengali").check()
    button(desk, "Make a link").click()
    writer = browser.new_page(base_url=desk.url)
    writer.goto(link(desk, "Invitation link").get_attribute("href"))
    link(writer, "Make an account").click()
    make_account(writer, "writer@example.org")
    button(writer, "Accept the invitation").click()
    desk.goto("/console/field/transcripts/hand-out/")
    desk.get_by_label("Transcriber").check()
    button(desk, "Hand out").click()
    expect(desk.locator("main")).to_contain_text("Recordings handed out: 1.")

    writer.goto("/console/")
    writer.locator("main a.primary").click()
    writer.locator("#text").fill("বর্ষায় খুব বৃষ্টি হয়")
    writer.keyboard.press("Enter")
    button(writer, "Submit").click()
    expect(writer).not_to_have_url(EDITOR)
    desk.goto("/console/field/transcripts/")
    button(desk, "Check the next").click()
    button(desk, "Approve").click()
    button(desk, "Approve anyway").click()
    expect(desk).not_to_have_url(EDITOR)

    link(writer, "Pay").click()
    writer.locator("[name=holder]").fill("Sample holder")
    writer.locator("[name=number]").first.fill("writer@bank")
    button(writer, "Save details").click()
    desk.goto("/console/field/pay/next/")
    button(desk, "Approve this batch").click()
    with desk.expect_download():
        button(desk, "Download xlsx").click()
    button(desk, "Mark all paid").click()
    expect(desk.locator("main")).not_to_contain_text("Mark all paid")
    writer.reload()
    look(writer, "transcriber-pay")


def release(desk, language):
    desk.goto("/console/field/releases/")
    desk.get_by_label("Language", exact=True).select_option(language)
    desk.locator("[name=unfinished][value=include]").check()
    button(desk, "Freeze and build").click()
    with desk.expect_download() as download:
        desk.locator("a[href*='/archives/']").click()
    with tarfile.open(fileobj=io.BytesIO(download.value.path().read_bytes())) as tar:
        files = {
            it.name.rpartition("/")[2]: tar.extractfile(it).read() for it in tar if it.isfile()
        }
    [clip] = json.loads(files["metadata.json"])
    return download.value.suggested_filename, files["README.md"].decode(), clip


@pytest.mark.long
def test_one_file_leads_to_pay_and_a_release_in_each_language(
    playwright, browser, page, tmp_path, vad, migrated_folder
):
    server, axe_source = (
        Server(tmp_path).starting_from(migrated_folder),
        axe.fetch(tmp_path / "axe"),
    )
    server.command.remove("--demo")
    apply = [BATAO, "campaign", "apply", write_campaign(tmp_path)]
    subprocess.run(apply, env=server.environment, check=True, capture_output=True)

    def look(at, name):
        snap(at, f"field-{name}")
        assert axe.violations(at, axe_source) == []

    with server, chromium(playwright, as_wav(speech(2), tmp_path / "other.wav")) as other_voice:
        desk = browser.new_page(base_url=server.url)
        desk.on("dialog", lambda dialog: dialog.accept())
        desk.goto(server.setup_link)
        account = {"Your name": "Coordinator", "E-mail": "lead@example.org", "Password": PASSWORD}
        for label, value in account.items():
            desk.get_by_label(label, exact=True).fill(value)
        button(desk, "Create account").click()

        phones = {"hi": page, "bn": other_voice.new_page(**PHONE)}
        for language, phone in phones.items():
            get_ready(phone, server, language)
        apply_to_join(late := browser.new_page(**PHONE), server, "hi")
        expect(late.locator("#turned-away-why")).to_contain_text("गया, महिला")

        server.stop()
        for language, phone in phones.items():
            work_offline(phone, language, look)
        server.start()
        for phone in phones.values():
            phone.reload()
            expect(phone.locator("#credited")).not_to_have_text("0:00")

        desk.goto("/console/field/")
        expect(desk.locator("main")).to_contain_text("Full cells: 2 of 9.")
        transcribe_and_pay(browser, desk, look)
        [(take_ms,)] = server.sql(
            "SELECT duration_ms FROM recordings_recording WHERE language = 'bn'"
        )
        paid = server.sql("SELECT hundredths FROM payouts_payment WHERE state = 'paid'")
        assert paid == [(2500 * take_ms // 60_000,)]

        for language, name in [("hi", "Hindi"), ("bn", "Bengali")]:
            file, datasheet, clip = release(desk, language)
            assert file.startswith(f"field-{language}-")
            assert datasheet.startswith(f"# Voices of the east ({name})")
            assert clip["language"] == language
        assert clip["text"] == "বর্ষায় খুব বৃষ্টি হয়"
