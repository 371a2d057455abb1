// Work that the server does not have yet. Each tab has its own copy, so none can clear another's.
import { $ } from "./page.js";

const prefix = (job) => `batao-unsent:${$("editor").dataset.user}:${job}:`;

/** False if the browser has no room. */
export function keep(job, name, copy) {
  try {
    localStorage.setItem(prefix(job) + name, JSON.stringify(copy));
    return true;
  } catch {
    return false;
  }
}

export const drop = (job, name) => localStorage.removeItem(prefix(job) + name);

export const copiesOf = (job) => Object.keys(localStorage).filter((key) => key.startsWith(prefix(job)))
  .map((key) => ({ ...JSON.parse(localStorage.getItem(key)), name: key.slice(prefix(job).length) }));
