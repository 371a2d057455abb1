// The text boxes: a segment's two lines, and the speakers' names.
import { run } from "./commands.js";
import { renameSpeaker, setText } from "./edits.js";
import { $ } from "./page.js";
import { boxes } from "./rows.js";
import { attempt, session } from "./session.js";

const PAUSE_MS = 1000;
let burst = 0, lastAt = 0;

// Undo takes back a burst of typing, and never half of a composition.
function typed({ target: { name, value }, timeStamp, isComposing }) {
  if (timeStamp - lastAt > PAUSE_MS && !isComposing) burst += 1;
  lastAt = timeStamp;
  attempt(() => session.change((doc, segment) => setText(doc, segment, value, name), `${name} ${session.segment.id} ${burst}`));
}

// Undo from the browser's menu.
function undoFromMenu(event) {
  const way = { historyUndo: "undo", historyRedo: "redo" }[event.inputType];
  if (!way) return;
  event.preventDefault();
  run(way);
}

for (const box of boxes) {
  box.addEventListener("input", typed);
  box.addEventListener("beforeinput", undoFromMenu);
}

$("roster").addEventListener("input", ({ target: { name, value } }) =>
  attempt(() => session.change((doc) => renameSpeaker(doc, Number(name), value), `name ${name}`)));
