// Before a phone's first take: does the microphone hear anything?

import { remember } from "./memory.js";
import { openMicrophone } from "./microphone.js";
import { $, emit, gettext, on, say, show } from "./page.js";

const LOUD_ENOUGH = 0.35;
const TICKS_NEEDED = 6;
const PATIENCE_MS = 8000;

let microphone, timer;

export function soundcheck() {
  report("");
  show("soundcheck", { first: true });
}

function report(text, outcome) {
  say("check-result", text);
  $("check-result").className = `note ${{ passed: "good", failed: "warn" }[outcome] ?? ""}`;
  $("check-start").hidden = ["passed", "listening"].includes(outcome);
  $("check-passed").hidden = outcome !== "passed";
  $("check-anyway").hidden = outcome !== "failed";
  if (outcome === "passed") $("check-passed").focus();
}

function close() {
  clearTimeout(timer);
  microphone?.close();
  $("check-level").value = 0;
}

function finish(text, outcome) {
  close();
  report(text, outcome);
}

on("screen", close);

$("check-start").onclick = async () => {
  let heard = 0;
  report(gettext("Say a few words now."), "listening");
  try {
    microphone = await openMicrophone((level) => {
      $("check-level").value = level;
      if (level > LOUD_ENOUGH && ++heard >= TICKS_NEEDED) finish(gettext("We can hear you."), "passed");
    });
  } catch (error) {
    return report(error.message, "failed");
  }
  const nothing = gettext("We heard nothing. Check that the microphone is not muted or covered, then try again.");
  timer = setTimeout(finish, PATIENCE_MS, nothing, "failed");
};

$("check-passed").onclick = $("check-anyway").onclick = () => {
  remember("microphone-checked", true);
  emit("home");
};
