// A plain media element on the WAV, where seeking is exact. Times are milliseconds.
import { listening } from "./activity.js";
import { $, clock, say } from "./page.js";
import { clamp } from "./segments.js";

const RETRY_MS = 3000, VIDEO_SLACK_S = 0.15, REWIND_MS = 1000;

class Player {
  audio = null;
  rate = 1;
  looping = false;
  bounds = () => null; // Of the segment in hand.
  #stops = false;
  #wanted = false;
  #held = false;
  #playedFrom = 0;
  #playedBefore = []; // A reload empties the element's own list.
  #loadedAt = 0;
  #retry;
  #frame;

  open(url, duration, video) {
    this.audio?.removeAttribute("src");
    this.audio?.load();
    clearTimeout(this.#retry);
    const audio = new Audio(url);
    Object.assign(this, { audio, url, duration });
    [this.#wanted, this.#held, this.#playedBefore, this.#loadedAt] = [false, false, [], Date.now()];
    audio.defaultPlaybackRate = audio.playbackRate = this.rate;
    const on = (name, handle) => audio.addEventListener(name, () => audio === this.audio && handle());
    for (const name of ["play", "pause", "seeking", "timeupdate", "ratechange", "waiting", "playing"]) on(name, () => this.#tick());
    on("ended", () => this.#reachedEnd());
    on("error", () => this.#recover());
    $("video").hidden = !video;
    if (video) $("video").src = video;
    else $("video").pause();
    this.#tick();
  }

  get at() {
    return Math.round(this.audio.currentTime * 1000);
  }

  /** The stretches that have been played, as {start, end}. */
  get played() {
    const { played } = this.audio;
    return [...this.#playedBefore, ...Array.from(played, (_, n) => ({ start: played.start(n) * 1000, end: played.end(n) * 1000 }))];
  }

  seek(ms) {
    const at = clamp(ms, 0, this.duration), bounds = this.bounds();
    if (this.audio.error) this.#reload(at);
    else this.audio.currentTime = at / 1000;
    this.#playedFrom = at;
    this.#stops = Boolean(bounds) && bounds.start <= at && at < bounds.end;
    this.#tick();
  }

  /** From inside the segment in hand it stops at its end. From anywhere else it plays on. */
  play(from = this.at) {
    this.seek(from);
    [this.#wanted, this.#held] = [true, false];
    this.audio.play().catch((error) => error.name === "NotAllowedError" && this.pause());
  }

  pause() {
    this.#wanted = this.#held = false;
    this.audio.pause();
  }

  /** Pauses until `release`, unless the person plays or pauses first. */
  hold() {
    if (!this.#wanted) return;
    this.pause();
    this.#held = true;
  }

  /** Plays on from a little earlier, so that no word is cut. */
  release() {
    if (this.#held) this.play(Math.max(this.at - REWIND_MS, Math.min(this.#playedFrom, this.at)));
  }

  toggle() {
    if (this.#wanted) this.pause();
    else this.play(this.at < this.duration ? this.at : this.bounds()?.start ?? 0);
  }

  changeRate(by) {
    this.audio.defaultPlaybackRate = this.audio.playbackRate = this.rate = clamp(this.rate + by, 0.5, 1.5);
    $("rate").textContent = `${this.rate}×`;
  }

  toggleLoop() {
    $("loop").ariaPressed = this.looping = !this.looping;
    if (this.looping) this.play(this.bounds()?.start);
  }

  #reachedEnd() {
    const bounds = this.#stops && this.bounds();
    if (bounds && this.looping) return this.play(bounds.start);
    this.pause();
    if (bounds) this.seek(bounds.end);
  }

  #reload(at) {
    clearTimeout(this.#retry);
    [this.#playedBefore, this.#loadedAt] = [this.played, Date.now()];
    this.audio.src = `${this.url}?again=${this.#loadedAt}`;
    this.audio.currentTime = at / 1000;
    if (this.#wanted) this.audio.play().catch(() => {}); // A failure comes as an error event.
  }

  #recover() {
    const again = this.audio.src.includes("?") && Date.now() - this.#loadedAt < RETRY_MS;
    if (again) say("The sound cannot be loaded. Trying again…", true);
    this.#retry = setTimeout(() => this.#reload(this.at), again ? RETRY_MS : 0);
  }

  #tick() {
    const { paused } = this.audio;
    cancelAnimationFrame(this.#frame);
    if (!paused && this.#stops && this.at >= this.bounds()?.end) return this.#reachedEnd();
    $("toggle").textContent = paused ? "Play" : "Pause";
    $("clock").textContent = `${clock(this.at)} / ${clock(this.duration, 0)}`;
    if (!$("video").hidden) this.#leadVideo($("video"));
    if (paused) return;
    listening();
    this.#frame = requestAnimationFrame(() => this.#tick());
  }

  #leadVideo(video) {
    const { paused, currentTime, readyState } = this.audio, still = paused || readyState < HTMLMediaElement.HAVE_FUTURE_DATA;
    if (Math.abs(video.currentTime - currentTime) > (still ? 0.01 : VIDEO_SLACK_S) && (still || !video.seeking)) video.currentTime = currentTime;
    video.playbackRate = this.rate;
    if (still) video.pause();
    else if (video.paused && !video.ended) video.play().catch(() => {}); // The sound matters more.
  }
}

export const player = new Player();
