// Every shortcut presses a button, so the keyboard and the mouse cannot drift apart.

import { focus } from "./view.js";

const REPEATABLE = ["arrowleft", "arrowright"];

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === " " && event.target.closest("button")) return; // It presses the one in focus.
  const dialog = document.querySelector("dialog[open]");
  const button = [...(dialog ?? document).querySelectorAll("[data-key]")].find(
    ({ dataset, offsetParent }) => offsetParent && (dataset.key === key || dataset.key.split(" ").includes(key)),
  );
  if (!button) return;
  event.preventDefault();
  if (!event.repeat || REPEATABLE.includes(key)) button.click();
});

// After a click, Space should play, and not press the same button again.
addEventListener("click", ({ target, detail }) => detail && target.closest("main button") && focus());
