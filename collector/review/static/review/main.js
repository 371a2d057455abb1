import { act, decide, pass, undo } from "./actions.js";
import { call } from "./api.js";
import * as claims from "./claims.js";
import "./keys.js";
import { player } from "./player.js";
import { compare } from "./sides.js";
import { $, tagButtons } from "./view.js";

const STEP_S = 3;
const LIKELY_REASON = JSON.parse($("likely-reasons").textContent);
let rejecting = null;

function askWhy() {
  const { id, flags, task } = claims.current;
  rejecting = id;
  const likely = flags.map(({ name }) => LIKELY_REASON[name]).find(Boolean) ?? "unclear";
  const reader = task === "second_opinion" ? "A coordinator" : "The speaker";
  $("who-reads").textContent = `${reader} reads this. Enter picks the outlined one.`;
  $("reasons").showModal();
  $("reasons").querySelector(`[value=${likely}]`).focus({ focusVisible: true });
}

$("reasons").addEventListener("submit", ({ submitter }) => {
  if (!submitter.value || claims.current?.id !== rejecting) return;
  act(() => decide("reject", submitter.value, submitter.querySelector("span").textContent));
});

const BUTTONS = {
  play: () => player.toggle(),
  back: () => player.seek(-STEP_S),
  forward: () => player.seek(STEP_S),
  slower: () => player.changeSpeed(-1),
  faster: () => player.changeSpeed(1),
  skip: () => player.toggleSkipping(),
  compare,
  accept: () => act(() => decide("accept")),
  reject: askWhy,
  pass: () => act(pass),
  undo: () => act(undo),
  again: () => act(() => {}),
  unpass: () => act(() => call("DELETE", "passes")),
};
for (const [id, press] of Object.entries(BUTTONS)) $(id).addEventListener("click", press);
for (const button of tagButtons) button.addEventListener("click", () => (button.ariaPressed = button.ariaPressed !== "true"));

const linked = new URLSearchParams(location.search).get("recording");
act(() => linked && claims.open(linked));
