// On every staff page: takes recalled text out of the transcripts that this browser has kept.
import { make } from "./page.js";
import { applyRecalls } from "./unsent.js";

const NEWS = "A recording that you were working on has been withdrawn or recalled, so its text is gone from this browser.";

const { gone } = await applyRecalls();
// The editor, when its own recording goes, comes here with this ending.
if ((gone.length && !document.getElementById("editor")) || location.hash === "#recalled") {
  document.querySelector("main").prepend(make("p", { className: "note", role: "status" }, NEWS));
  history.replaceState(null, "", location.pathname + location.search);
}
