// What this phone remembers between visits. Its tabs share all of it.

import { emit } from "./page.js";

const PREFIX = "batao:";
const unsaved = new Map();

export function recall(key, otherwise) {
  if (unsaved.has(key)) return unsaved.get(key) ?? otherwise;
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

export function keys(ending = "") {
  const found = new Set(unsaved.keys());
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) found.add(key.slice(PREFIX.length));
  } catch {
    // Blocked storage holds nothing.
  }
  return [...found].filter((key) => key.endsWith(ending));
}

addEventListener("storage", (event) => emit("changed-elsewhere", event.key?.slice(PREFIX.length)));
