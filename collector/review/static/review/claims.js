// The recordings that this reviewer has claimed: one on the page, and the next one loaded.

import { call } from "./api.js";
import { Clip } from "./clip.js";
import { show, showContext, showWaiting } from "./view.js";

const loaded = new Map();
let claimed = [];
let opened = false; // Reached by a link or an undo, so it stays even if it is not claimed.

export let current = null;

function clipsOf(recording) {
  if (!loaded.has(recording.id)) {
    const sounds = [recording, recording.duplicate?.earlier].filter(Boolean);
    loaded.set(recording.id, sounds.map((sound) => new Clip(sound)));
  }
  return loaded.get(recording.id);
}

function present(recording = null) {
  current = recording;
  show(recording, recording && clipsOf(recording));
}

export async function open(id) {
  present(await call("GET", `recordings/${encodeURIComponent(id)}`));
  opened = true;
}

export function advance() {
  claimed = claimed.filter(({ id }) => id !== current.id);
  opened = false;
  if (claimed.length) present(claimed[0]);
  else current = null;
}

export async function refill() {
  const { recordings, waiting } = await call("POST", `claims${location.search}`);
  claimed = recordings;
  showWaiting(waiting);
  const fresh = claimed.find(({ id }) => id === current?.id);
  if (fresh) showContext(fresh); // The last verdict may have changed what its speaker needs.
  else if (!opened) present(claimed[0]); // A claim that expired may be another's by now.
  claimed.forEach(clipsOf);
  for (const [id, clips] of loaded) {
    if (id === current?.id || claimed.some((recording) => recording.id === id)) continue;
    clips.forEach((clip) => clip.discard());
    loaded.delete(id);
  }
}

addEventListener("pagehide", () => call("DELETE", "claims").catch(() => {}));
