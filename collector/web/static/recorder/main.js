// Decides which screen a visitor sees.

import { welcome } from "./join.js";
import { obstacle } from "./microphone.js";
import { sendNow } from "./outbox.js";
import { gettext, on, say } from "./page.js";
import { catchUp, choose, chosen, everyone } from "./speakers.js";
import { follow } from "./standing.js";
import { enter } from "./studio.js";

function route() {
  if (!chosen() && everyone().length) choose(everyone()[0].id);
  const speaker = chosen();
  if (!speaker) return welcome();
  say("speaker-name", speaker.name);
  follow(speaker);
  enter(speaker);
}

on("speaker-chosen", route);
on("storage-failed", () => {
  say("obstacle", gettext("This phone's storage is full or blocked. Keep this page open until your recordings are sent."));
});

say("obstacle", obstacle());
sendNow();
const caughtUp = document.body.dataset.user ? catchUp().catch(() => {}) : Promise.resolve();
if (everyone().length) route();
else caughtUp.then(route);
