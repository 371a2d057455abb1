// Draws a picture, a question or a sentence, and plays a question for those who do not read.

import { $, gettext, say } from "./page.js";
import { bytesOf } from "./pictures.js";

const voice = $("spoken-question");
let shown;

export function draw(stimulus) {
  silence();
  shown = stimulus;
  $("picture").hidden = !stimulus.url;
  if (stimulus.url) $("picture").src = stimulus.url;
  say("question", stimulus.text);
  $("read-aloud").hidden = stimulus.kind !== "sentence";
  // They ask for a speaker's own words.
  $("instructions").hidden = stimulus.kind === "sentence";
  $("listen").hidden = !stimulus.audio;
}

export function silence() {
  shown = undefined;
  voice.pause();
  URL.revokeObjectURL(voice.src);
  voice.removeAttribute("src");
}

// The question must never end up in the answer, whatever asks for it: a headset's button can.
const mayPlay = () => !$("studio").hidden && !["starting", "recording"].includes($("studio").dataset.state);

export async function readOut() {
  const stimulus = shown;
  if (!stimulus?.audio) return;
  if (!voice.src) {
    const bytes = await bytesOf(stimulus.audio);
    if (stimulus !== shown) return;
    voice.src = URL.createObjectURL(bytes);
  }
  voice.currentTime = 0;
  if (mayPlay()) await voice.play();
}

$("listen").onclick = () => {
  if (!voice.paused) return voice.pause();
  say("problem");
  readOut().catch(({ name }) => name === "AbortError" || say("problem", gettext("The question has not loaded yet. Wait a moment, or skip it.")));
};
voice.onplay = () => (mayPlay() ? $("player").pause() : voice.pause());
$("player").addEventListener("play", () => voice.pause());
$("picture").onerror = () => {
  const failed = shown;
  say("question", gettext("The picture has not loaded yet. Wait a moment, or skip it."));
  $("picture").hidden = true;
  setTimeout(() => failed === shown && failed?.url && ($("picture").src = failed.url), 3000);
};
$("picture").onload = () => {
  if (!shown?.url) return;
  say("question");
  $("picture").hidden = false;
};
