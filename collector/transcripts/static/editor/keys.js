// "Mod" is Alt, or Control on a Mac, where Option types letters. "Main" is Ctrl, or Command.
// The letters are those that neither browsers' menus nor a Mac's text boxes use with Mod.
import { COMMANDS, run } from "./commands.js";
import { $, make } from "./page.js";
import { boxes } from "./rows.js";

const MAC = /Mac|iP/.test(navigator.platform);
const [MOD, MAIN, NEITHER] = MAC ? ["ctrlKey", "metaKey", "altKey"] : ["altKey", "ctrlKey", "metaKey"];
const SHOWN = {
  Mod: MAC ? "Control" : "Alt", Main: MAC ? "⌘" : "Ctrl", Escape: "Esc", ArrowUp: "↑", ArrowDown: "↓", Comma: ",", Period: ".",
  Semicolon: ";", Quote: "'", Minus: "-", Equal: "=", BracketLeft: "[", BracketRight: "]", Backslash: "\\", Slash: "/",
};
const BY_KEYS = { "Main+KeyY": !MAC && "redo", ...Object.fromEntries(Object.entries(COMMANDS).map(([name, [keys]]) => [keys, name])) };
const NOT_REPEATED = ["next", "toggle", "finish", "remove", "merge", "personal", "loop", "span", "typingPause", "standard"];

const shown = (keys) => keys.split("+").map((key) => SHOWN[key] ?? key.replace("Key", "")).join("+");

function keysOf(event) {
  // A Latin letter is wherever its layout puts it. In other scripts the key's place stands for it.
  const key = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code.replace("NumpadEnter", "Enter");
  return [event[MOD] && "Mod", event[MAIN] && "Main", event.shiftKey && "Shift", key].filter(Boolean).join("+");
}

function applies(name, target) {
  const isTyping = boxes.includes(target);
  if (name === "up") return isTyping && target.selectionEnd === 0;
  if (name === "down") return isTyping && target.selectionStart === target.value.length;
  return isTyping || !["next", "split"].includes(name);
}

addEventListener("keydown", (event) => {
  // Safari ends a composition before the key that ends it, and marks that key only with 229.
  if (event.isComposing || event.keyCode === 229 || event[NEITHER] || event.getModifierState("AltGraph")) return;
  const name = BY_KEYS[keysOf(event)];
  if (!name || event.target.closest("dialog[open]") || event.defaultPrevented || !applies(name, event.target)) return;
  event.preventDefault();
  if (!(event.repeat && NOT_REPEATED.includes(name))) run(name);
});

for (const button of document.querySelectorAll("[data-command]")) {
  const [keys, what] = COMMANDS[button.dataset.command];
  button.title = keys ? `${what} (${(button.dataset.keys = shown(keys))})` : what;
  button.addEventListener("mousedown", (event) => event.preventDefault()); // The caret stays in the text.
  button.addEventListener("click", () => run(button.dataset.command));
}

$("keys").append(...Object.values(COMMANDS).filter(([keys]) => keys)
  .map(([keys, what]) => make("div", {}, make("dt", {}, make("kbd", {}, shown(keys))), make("dd", {}, what))));

export const FIRST_HINT = `Enter: reviewed, and play the next · Esc: play or pause · ${shown("Mod+KeyR")}: hear again · ${shown("Mod+Slash")}: all keys`;
