"""The recorder in Chromium: its weight, its speed on a weak signal, and how soon Save answers."""

import io
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from qc.audio.decode import decode
from qc.rules import Rules
from stimuli.renditions import render
from tests.benchmarks import field_campaign
from tests.browser.driver import PHONE, agree_and_fill, as_wav, check_microphone, chromium, record
from tests.support.clips import speech, wav
from tests.support.needs import SHARED
from tests.support.server import BATAO, Server

WEAK_SIGNAL = {
    "offline": False,
    "latency": 400,
    "downloadThroughput": 50_000,
    "uploadThroughput": 50_000,
}
PAGES = [(language, "/c/demo/") for language in ("en", "hi", "bn")]
PAGES += [("hi", "/c/field/"), ("bn", "/c/field/?speak=bn")]
NOTE_FIRST_SCREEN = """new MutationObserver(() => {
    if (document.querySelector(".screen:not([hidden])")) window.usableAt ??= performance.now();
}).observe(document, { subtree: true, attributes: true });"""
SAVE = """async () => {
    const [picture, credited] = ["picture", "credited"].map((id) => document.getElementById(id));
    const [source, credit, started] = [picture.src, credited.textContent, performance.now()];
    const frame = () => new Promise(requestAnimationFrame);
    document.getElementById("save").click();
    while (picture.src === source || !picture.complete) await frame();
    await frame();
    const shown = performance.now() - started;
    while (credited.textContent === credit) await frame();
    return [shown, performance.now() - started];
}"""


def first_load(browser, server, path, language):
    """kB on the wire, headers included, and seconds until the first screen works."""
    page = browser.new_page(**PHONE, locale=language)
    network, sizes = page.context.new_cdp_session(page), []
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", WEAK_SIGNAL)
    network.on("Network.loadingFinished", lambda done: sizes.append(done["encodedDataLength"]))
    page.add_init_script(NOTE_FIRST_SCREEN)
    page.goto(f"{server.url}{path}", wait_until="networkidle")
    expect(page.locator(".screen:not([hidden])")).to_be_visible()
    usable_s = page.evaluate("usableAt") / 1000
    page.close()
    return sum(sizes) / 1000, usable_s


def saves(playwright, server, folder):
    """A different 16 s take each time, so that each one earns."""
    for number in range(1, 7):
        voice = wav([*decode(io.BytesIO(speech(number)), Rules())] * 2)
        with chromium(playwright, as_wav(voice, folder / "voice.wav")) as browser:
            page = browser.new_page(**PHONE)
            page.goto(f"{server.url}/c/demo/")
            agree_and_fill(page)
            check_microphone(page)
            record(page, 16)
            yield page.evaluate(SAVE)


def main():
    results = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder) as server,
        sync_playwright() as playwright,
    ):
        field = field_campaign.write(server.folder, "field")
        subprocess.check_output([BATAO, "campaign", "apply", field], env=server.environment)
        with chromium(playwright, "") as browser:
            for language, path in PAGES:
                sizes, times = zip(
                    *(first_load(browser, server, path, language) for _ in range(3)), strict=True
                )
                results.append((f"first load, {path} in {language} (kB)", max(sizes), 60))
                results.append(
                    (
                        f"usable on a weak signal, {path} in {language} (s)",
                        statistics.median(times),
                        3,
                    )
                )
        shown, credited = zip(*saves(playwright, server, Path(folder)), strict=True)
        results.append(("Save to the next picture, worst (ms)", max(shown), 100))
        results.append(("Save to credit, worst (ms)", max(credited), 1000))
        drawn = [path.stat().st_size / 1000 for path in (server.data / "files/pictures").iterdir()]
        results.append(("starter pictures, mean (kB)", statistics.mean(drawn), 80))
    photos = [
        len(render(path.read_bytes()).jpeg) / 1000 for path in (SHARED / "photos").glob("*.jpg")
    ]
    results.append(("photographs, mean (kB)", statistics.mean(photos), 80))
    for name, figure, target in results:
        print(f"{name:<56}{figure:8.2f}   target {target}")
    return any(figure > target for _, figure, target in results)


if __name__ == "__main__":
    sys.exit(main())
