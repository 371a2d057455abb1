"""The editor on an hour with 1,500 segments, and from one short job to the next.

With STANDARD_TEXT=1, each of the 1,500 also has a second line.
"""

import os
import statistics
import tempfile

from playwright.sync_api import sync_playwright

from tests.benchmarks.targets import Targets
from tests.browser.driver import snap
from tests.browser.editor_site import MODULE, hand_out, signed_in, talk
from tests.support.needs import program
from tests.support.server import Server

SEGMENTS, SHORT_JOBS = int(os.environ.get("SEGMENTS", "1500")), 6
LINE = "একটি ছেলে নদীর ধারে দাঁড়িয়ে আছে and a dog runs by"
# Notes the frame after each new waveform, and how long each key took to reach the screen.
WATCH = """
window.drawn = []; window.lags = [];
const painted = (then) => requestAnimationFrame(() => setTimeout(then));
addEventListener("keydown", ({ timeStamp }) => {
    window.pressed = timeStamp;
    painted(() => lags.push(performance.now() - timeStamp));
}, true);
let last;
(function look() {
    const wave = document.querySelector("#waveform > div");
    if (wave !== last && wave?.shadowRoot.querySelector("canvas")) {
        last = wave;
        setTimeout(() => drawn.push(performance.now()));
    }
    requestAnimationFrame(look);
})();"""
# Where the click is painted, and where the playhead is when it comes out of the audio element.
CLICK = f"""async (click) => {{
    const {{ player }} = await ({MODULE})("player.js");
    const {{ timeline }} = await ({MODULE})("timeline.js");
    const context = new AudioContext(), ear = new AnalyserNode(context, {{ fftSize: 8192 }});
    context.createMediaElementSource(player.audio).connect(ear).connect(context.destination);
    const samples = new Float32Array(8192), pause = (ms) => new Promise((r) => setTimeout(r, ms));
    player.pause();
    player.seek(click - 1500);
    timeline.zoom(4);
    await pause(1000);
    player.play();
    let first = -1;
    while (first < 0 && player.at < click + 1000) {{
        await pause(4);
        ear.getFloatTimeDomainData(samples);
        first = samples.findIndex((sample) => Math.abs(sample) > 0.3);
    }}
    const heard = first < 0 ? Infinity : player.at - (8192 - first) / context.sampleRate * 1000;
    player.pause();
    await pause(300);
    const wave = document.querySelector("#waveform > div").shadowRoot;
    const seen = [...wave.querySelectorAll(".canvases canvas")].flatMap((canvas) => {{
        const {{ data }} = canvas.getContext("2d").getImageData(0, 20, canvas.width, 1);
        const {{ left }} = canvas.getBoundingClientRect();
        return [...Array(canvas.width).keys()].filter((x) => data[4 * x + 3] > 127)
            .map((x) => timeline.timeAt(left + x));
    }}).filter((ms) => Math.abs(ms - click) < 1900);
    return [Math.min(...seen), heard];
}}"""


def drawn(page, count):
    while len(times := page.evaluate("drawn")) < count:
        page.wait_for_timeout(50)
    return times[-1]


def cpu_ms(tools):
    """The CPU time of the page's main thread so far, which other work hardly changes."""
    metrics = tools.send("Performance.getMetrics")["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")


targets, long = Targets(), talk(*[LINE] * SEGMENTS, each_s=2.4)
if os.environ.get("STANDARD_TEXT"):
    long["standard_text"] = "\n".join([LINE.upper()] * SEGMENTS)
long["click_s"] = long["seconds"] - 3
with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as tool:
    *short, hour = hand_out(server, [*[talk(LINE, LINE, each_s=15)] * SHORT_JOBS, long])
    browser = tool.chromium.launch(executable_path=program("chromium", "chromium-browser"))
    page = signed_in(browser, server, "writer").new_page()
    page.add_init_script(WATCH)
    page.goto(f"/console/demo/transcripts/{hour}/")
    took = drawn(page, 1)
    targets.expect(took <= 1500, f"{SEGMENTS:,} segments open in {took:.0f} ms, first time (1,500)")
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.keyboard.type(" and then a boy throws a red ball far across the park" * 2, delay=60)
    lag = statistics.quantiles(page.evaluate("lags"), n=20)[-1]
    targets.expect(lag <= 50, f"key to screen: p95 {lag:.0f} ms (50)")
    print(f"       the page's CPU for a key: {cpu_ms(tools) / len(page.evaluate('lags')):.1f} ms")
    snap(page, "editor-hour")
    click = long["click_s"] * 1000
    seen, heard = page.evaluate(CLICK, click)
    figure = f"the last click is drawn {seen - click:+.0f} ms, and heard {heard - click:+.0f} ms"
    targets.expect(abs(seen - heard) <= 50, f"{figure} from its place (50 apart)")

    page.goto(f"/console/demo/transcripts/{short[0]}/")
    drawn(page, 1)
    waits = []
    for count in range(2, SHORT_JOBS + 1):
        for key in ("Enter", "Enter", "Control+Enter"):
            page.keyboard.press(key)
        waits.append(drawn(page, count) - page.evaluate("pressed"))
    wait = statistics.median(waits)
    figure = f"submit to the next waveform: median {wait:.0f} ms, most {max(waits):.0f} ms (200)"
    targets.expect(wait <= 200, figure)
targets.finish()
