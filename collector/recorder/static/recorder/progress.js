// The top of the page: what the server has, what it credited, and what still waits here.

import { recall, remember } from "./memory.js";
import { $, campaign, clock, emit, gettext, on, say, sleep } from "./page.js";
import { callAs, idsOf } from "./speakers.js";
import * as store from "./takestore.js";

// About as long as a check takes, so that one request is usually enough.
const FIRST_POLL_MS = 300;
const LONGEST_POLL_MS = 15000;

let speaker;
let watch = 0;
let unchecked = [];

const NOTHING_YET = { recordings: 0, duration_s: 0, credited_s: 0, required_s: campaign.required_s };
export const progressOf = (someone) => recall(`${someone.id}:progress`, NOTHING_YET);

function clear() {
  speaker = undefined;
  unchecked = [];
  watch++;
  for (const id of ["speaker-name", "count", "duration", "credited", "feedback", "owed", "qualified-owed", "qualified-total"]) say(id);
  $("studio-pay-card").hidden = true;
  delete $("who").dataset.known;
}

export function follow(newSpeaker) {
  speaker = newSpeaker;
  say("speaker-name", speaker.name);
  $("who").dataset.known = true;
  draw();
  poll();
}

function draw() {
  const progress = progressOf(speaker);
  say("count", String(progress.recordings));
  say("duration", clock(progress.duration_s));
  say("credited", clock(progress.credited_s));
  say("required", clock(progress.required_s));
  for (const button of document.querySelectorAll("[data-open=pay]")) button.hidden = !progress.is_paid;
  $("record-more").classList.toggle("primary", !progress.is_paid);
  Object.assign($("bar"), { max: progress.required_s, value: progress.credited_s });
}

/** Asks until nothing is left to check. A newer call takes over from an older one. */
export async function poll() {
  const mine = ++watch;
  for (let waitMs = FIRST_POLL_MS; speaker && mine === watch; waitMs = Math.min(waitMs * 1.4, LONGEST_POLL_MS)) {
    let hintMs = 0;
    try {
      const [awaited] = unchecked;
      const { take, ...progress } = await callAs(speaker, "GET", awaited ? `progress?take=${awaited}` : "progress");
      if (mine !== watch) return;
      remember(`${speaker.id}:progress`, progress);
      draw();
      if (awaited && take?.status !== "pending") {
        unchecked.shift();
        tell(take ?? {}, progress); // With no take, it has been deleted.
        waitMs = FIRST_POLL_MS;
      } else hintMs = progress.wait_s * 1000;
      emit("progress", progress);
      if (!unchecked.length && !progress.pending) return;
    } catch (failure) {
      if (failure.final || failure.status === 401) return;
    }
    await sleep(Math.max(waitMs, hintMs));
  }
}

/** What a take moved a total by, in whole seconds, so that the takes add up as they are shown. */
export function secondsAdded(total_s, take) {
  const whole = (seconds) => Math.floor(Math.round(seconds * 1000) / 1000);
  return whole(total_s) - whole(total_s - take.credited_s);
}

function showPay() {
  if (speaker && progressOf(speaker).is_paid) import("./pay.js").then(({ showSums }) => speaker && showSums(speaker), () => {});
}

function tell(take, progress) {
  const gained = { seconds: secondsAdded(progress.credited_s, take), left: clock(Math.ceil(progress.required_s - progress.credited_s)) };
  const credit = progress.qualified ? gettext("+%(seconds)s s", gained) : gettext("+%(seconds)s s, %(left)s to go", gained);
  say("feedback", take.credited_s ? [credit, take.message].filter(Boolean).join(". ") : take.message);
  $("feedback").className = take.credited_s ? "note good" : "note warn";
}

async function drawWaiting() {
  const takes = await store.all();
  const number = (state) => takes.filter((take) => take.state === state).length;
  const lines = [
    number("saved") && gettext("Waiting to send: %(number)s", { number: number("saved") }),
    number("refused") && gettext("Could not be sent: %(number)s. See “My recordings”.", { number: number("refused") }),
  ];
  say("waiting", lines.filter(Boolean).join(" · "));
}

drawWaiting();
on("speaker", clear);
on("outbox", drawWaiting);
on("screen", () => document.body.dataset.screen === "qualified" && showPay());
on("stopped", () => poll().then(showPay));
on("sent", (sent) => {
  if (!speaker || !idsOf(speaker).includes(sent.speaker)) return;
  unchecked.push(sent.uuid);
  setTimeout(poll, FIRST_POLL_MS);
});
