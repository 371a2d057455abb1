// Puts a recording, the counts and the news on the page.

import { showDraft } from "./draft.js";
import { player } from "./player.js";
import { repaintSides, showSides, write } from "./sides.js";

export const $ = (id) => document.getElementById(id);
export const tagButtons = [...document.querySelectorAll("[data-tag]")];

const TASKS = { held: "Held", spot_check: "Spot check", second_opinion: "Second opinion" };
const COUNTED = { held: "Held", second_opinions: "Second opinions", spot_checks: "Spot checks" };

const words = (name) => name.replaceAll("_", " ");
const make = (tag, fields) => Object.assign(document.createElement(tag), fields);

export function show(recording, clips) {
  $("case").hidden = !recording;
  $("empty").hidden = Boolean(recording);
  focus();
  if (!recording) return player.stop();
  const { id, task, status, flags, decision } = recording;
  $("case").dataset.recording = id;
  $("task").textContent = TASKS[task] ?? status[0].toUpperCase() + status.slice(1);
  showContext(recording);
  $("flags").replaceChildren(...flags.map(flagItem));
  for (const button of tagButtons) button.ariaPressed = Boolean(decision?.tags.includes(button.dataset.tag));
  showSides(recording, clips);
  showDraft(recording, clips[0]);
}

export const focus = () => ($("case").hidden ? $("empty") : $("case")).focus({ preventScroll: true });

export function showContext({ task, voiced_s, short_s, decision }) {
  $("context").textContent = [
    voiced_s !== null && `${voiced_s.toFixed(1)} s of speech.`,
    task === "held" && short_s && `The speaker needs ${Math.ceil(short_s)} s more to qualify.`,
    task === "spot_check" && "Drawn at random, or mostly silent. Its credit stands unless you reject it.",
    task === "second_opinion" && "Someone has decided it. Your verdict is compared with theirs, and changes no credit.",
    decision && `Decided by a person${decision.reason && `: ${words(decision.reason)}`}.`,
  ].filter(Boolean).join(" ");
}

function flagItem({ name, holds, evidence }) {
  const item = make("li");
  item.append(make("span", { className: holds ? "tag warn" : "tag", textContent: words(name) }), ` ${evidence}`);
  return item;
}

export function showWaiting(waiting) {
  const shown = (count) => count.toLocaleString("en") + (count >= 10000 ? "+" : "");
  const parts = Object.entries(COUNTED).map(([key, label]) => `${label}: ${shown(waiting[key])}`);
  $("waiting").textContent = parts.join(" · ");
  $("elsewhere").hidden = !Object.keys(COUNTED).some((key) => waiting[key]);
  $("unpass").hidden = !waiting.passed;
}

export function tell(text, tone = "") {
  Object.assign($("news"), { textContent: text, className: `note grow ${tone}` });
}

(function everyFrame() {
  requestAnimationFrame(everyFrame);
  if (!player.clip) return;
  player.skipSilence();
  repaintSides();
  write($("playing"), player.clip.audio.paused ? "Play" : "Pause");
  write($("speed"), `${player.speed}×`);
  $("skip").ariaPressed = player.skips;
})();
