// A coordinator's walk through the recorder's screens. It sends and stores nothing.

import "./choices.js";
import { goBack, onReturn } from "./history.js";
import { $, campaign, clock, say, show } from "./page.js";
import { draw } from "./stimulus.js";

const stimuli = JSON.parse($("stimuli").textContent);
let shown = 0;

function present() {
  draw(stimuli[shown++ % stimuli.length] ?? { text: "The pool is empty." });
}

document.addEventListener("click", ({ target }) => {
  const asked = target.closest("button")?.dataset ?? {};
  if (asked.show && $(asked.show)) show(asked.show);
  if ("back" in asked) goBack();
  if ("home" in asked) show("welcome");
});
onReturn((screen) => show(screen));
$("agree").onclick = () => show("profile");
$("decline").onclick = () => show("welcome");
$("skip").onclick = present;
$("start").onclick = () => say("problem", "Nothing is recorded in a preview.");
$("profile-form").noValidate = true;
$("profile-form").onsubmit = (event) => {
  event.preventDefault();
  for (const part of document.querySelectorAll("[data-when~=ready]")) part.hidden = false;
  const figures = { count: "0", duration: clock(0), credited: clock(0), required: clock(campaign.required_s) };
  for (const [id, text] of Object.entries(figures)) say(id, text);
  $("bar").value = 0;
  present();
  show("studio");
};
document.querySelector(".languages").hidden = true;
show("welcome");
