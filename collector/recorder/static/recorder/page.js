// What the server put in the page, and small ways to change what it shows.

import { visit } from "./history.js";

export const $ = (id) => document.getElementById(id);
export const campaign = JSON.parse($("campaign").textContent);
const catalog = JSON.parse($("catalog").textContent);

export function gettext(text, values = {}) {
  return (catalog[text] || text).replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}

export function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function say(id, text = "") {
  if ($(id).textContent !== text) $(id).textContent = text;
}

/** Shows a screen. From a `first` one, Back leaves the recorder. */
export function show(screen, { first = false } = {}) {
  visit(screen, first);
  if (!$(screen).hidden) return;
  for (const section of document.querySelectorAll(".screen")) section.hidden = section.id !== screen;
  for (const audio of document.querySelectorAll("audio")) audio.pause();
  if (document.body.dataset.screen) for (const news of document.querySelectorAll("[data-news]")) news.remove();
  document.body.dataset.screen = screen;
  emit("screen");
  scrollTo(0, 0);
  $(screen).querySelector("h1").focus({ preventScroll: true });
}

/** Runs a button's action, once at a time, and says in `problem` why it failed. */
export async function whileBusy(button, problem, act) {
  if (button.getAttribute("aria-disabled")) return;
  problem.textContent = "";
  button.setAttribute("aria-disabled", "true"); // Not `disabled`, which would drop the focus.
  try {
    await act();
  } catch (failure) {
    problem.textContent = failure.message;
  }
  button.removeAttribute("aria-disabled");
}

/** A copy of a <template>, with the text of each [data-part] filled in. */
export function copyOf(template, texts) {
  const copy = $(template).content.firstElementChild.cloneNode(true);
  for (const [part, text] of Object.entries(texts)) {
    copy.querySelector(`[data-part=${part}]`).textContent = text;
  }
  return copy;
}

export function randomUuid() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 15) | 64;
  bytes[8] = (bytes[8] & 63) | 128;
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export const emit = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, act) => document.addEventListener(name, (event) => act(event.detail));
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
