// The waveform, with the segment in hand and the chosen span laid over it.
import WaveSurfer from "../vendor/wavesurfer/wavesurfer.esm.js";
import { $ } from "./page.js";
import { player } from "./player.js";
import { paintOutside, paintOverview, paintRibbon } from "./ribbon.js";
import { clamp } from "./segments.js";

const PEAK_MS = 10, FIRST_ZOOM = 40, MOST_ZOOM = 640;

class Timeline {
  #surfer = null;
  #zoom = FIRST_ZOOM; // Pixels a second.
  #frame;
  #overviewed;
  #doc;
  #segment;
  span = null;
  parts = null; // The only [start, end] to transcribe, or null for all of it.

  close() {
    this.#surfer?.destroy();
    this.#surfer = this.span = this.#overviewed = null;
  }

  draw(bytes) {
    const peaks = new Float32Array(Math.max(Math.round(player.duration / PEAK_MS), 1));
    new Uint8Array(bytes).forEach((peak, n) => (peaks[n] = peak / 255));
    this.#surfer?.destroy();
    this.#surfer = WaveSurfer.create({
      container: $("waveform"), media: player.audio, peaks: [peaks], duration: player.duration / 1000,
      height: 96, minPxPerSec: this.#zoom, waveColor: "#6f8582", progressColor: "#6f8582", cursorColor: "#b3261e", cursorWidth: 2,
      interact: false, hideScrollbar: true, autoScroll: false, cspNonce: $("editor-script").nonce,
    });
    Object.assign(this.#surfer.getWrapper().parentElement, { tabIndex: 0, role: "region", ariaLabel: "Waveform" });
    for (const name of ["scroll", "redrawcomplete"]) this.#surfer.on(name, () => this.#paintSoon());
    this.#surfer.on("resize", () => { this.#overviewed = null; this.#paintSoon(); });
    this.#surfer.on("ready", () => this.#reveal(player.at));
    this.#surfer.on("timeupdate", () => this.#reveal(player.at));
  }

  show(doc, segment) {
    const moved = segment?.id !== this.#segment?.id;
    [this.#doc, this.#segment] = [doc, segment];
    if (moved && segment) this.#reveal(segment.start, segment.end);
    this.#paintSoon();
  }

  choose(span) {
    this.span = span;
    this.#paintSoon();
  }

  zoom(times) {
    if (!this.#surfer) return;
    const { from, to } = this.view, width = $("track").clientWidth * 1000;
    this.#surfer.zoom((this.#zoom = clamp((width / (to - from)) * times, width / player.duration, MOST_ZOOM)));
  }

  get view() {
    const whole = this.#surfer?.getWrapper().clientWidth;
    if (!whole) return { from: 0, to: player.duration };
    const left = this.#surfer.getScroll(), msPerPixel = player.duration / whole;
    return { from: left * msPerPixel, to: (left + this.#surfer.getWidth()) * msPerPixel };
  }

  timeAt(clientX) {
    const { left, width } = $("track").getBoundingClientRect(), { from, to } = this.view;
    return Math.round(clamp(from + ((clientX - left) / width) * (to - from), 0, player.duration));
  }

  /** Turns the page only when it must: a still waveform is easier to aim at. */
  #reveal(start, end = start) {
    const { from, to } = this.view;
    if (start < from || end > to + 1) this.#surfer?.setScrollTime(Math.max(start - (to - from) / 10, 0) / 1000);
  }

  #paintSoon() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      const { from, to } = this.view, percent = (ms) => clamp(((ms - from) / (to - from)) * 100, -5, 105);
      for (const [box, span] of [[$("region"), this.#segment], [$("span"), this.span]]) {
        box.hidden = !span;
        if (span) Object.assign(box.style, { left: `${percent(span.start)}%`, right: `${100 - percent(span.end ?? span.start)}%` });
      }
      paintOutside($("outside"), this.parts, from, to);
      paintRibbon($("ribbon"), this.#doc, from, to);
      if (this.#overviewed !== this.#doc) paintOverview($("overview"), (this.#overviewed = this.#doc), player.duration);
    });
  }
}

export const timeline = new Timeline();
