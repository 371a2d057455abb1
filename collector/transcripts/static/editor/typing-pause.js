// Holds the sound while the person types, if they have asked for that.
import { $ } from "./page.js";
import { player } from "./player.js";
import { boxes } from "./rows.js";

const KEY = "batao-pause-while-typing", IDLE_MS = 1000;
let isOn = false, waiting;

export function togglePauseWhileTyping() {
  $("typing-pause").ariaPressed = isOn = !isOn;
  try {
    localStorage.setItem(KEY, isOn);
  } catch {} // The browser allows no storage, so the choice lasts for this page.
}

function typed({ isComposing }) {
  if (isOn) player.hold();
  clearTimeout(waiting);
  // Choosing among an input method's candidates is still typing.
  if (!isComposing) waiting = setTimeout(() => player.release(), IDLE_MS);
}

for (const box of boxes) for (const kind of ["input", "compositionend"]) box.addEventListener(kind, typed);
try {
  $("typing-pause").ariaPressed = isOn = localStorage.getItem(KEY) === "true";
} catch {}
