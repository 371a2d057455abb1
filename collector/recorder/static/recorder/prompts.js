// A speaker's coming stimuli, kept on the phone so that none waits for the network.

import { recall, remember } from "./memory.js";
import { emit } from "./page.js";
import { callAs, everyone } from "./speakers.js";
import * as store from "./takestore.js";

// Five voiced minutes at 10 s a picture.
const HELD = 30;
// Choosing more costs the server several times what confirming those in hand does.
const TOP_UP_AT = 25;

const list = (speaker, name) => recall(`${speaker.id}:${name}`, []);
const change = (speaker, name, how) => remember(`${speaker.id}:${name}`, how(list(speaker, name)));

let refreshing = Promise.resolve();

export const upcoming = (speaker) => list(speaker, "prompts");

/** Moves past a stimulus. `note` is [endpoint, body], for the server when it can be reached. */
export function pass(speaker, stimulus, note, stored) {
  refreshing = Promise.allSettled([refreshing, stored]); // Or the server would offer it again.
  change(speaker, "prompts", (prompts) => prompts.filter(({ id }) => id !== stimulus.id));
  change(speaker, "passed", (ids) => [...ids, stimulus.id]);
  if (note) change(speaker, "notes", (notes) => [...notes, note]);
  refresh(speaker).catch(() => {});
}

export function refresh(speaker, { skipped = false } = {}) {
  refreshing = refreshing.catch(() => {}).then(() => fetchPrompts(speaker, skipped));
  return refreshing;
}

async function fetchPrompts(speaker, skipped) {
  // The server cannot know yet of takes that wait here, nor of what is passed while we ask.
  const passedBefore = list(speaker, "passed").length;
  await sendNotes(speaker);
  const unsent = (await store.all()).filter((take) => take.speaker.id === speaker.id && ["saved", "refused"].includes(take.state));
  const inHand = upcoming(speaker).length;
  const count = Math.min((skipped || inHand <= TOP_UP_AT ? HELD : inHand) + unsent.length, 60);
  const offered = await callAs(speaker, "GET", `stimuli?count=${count}&skipped=${skipped}`).catch((failure) => {
    // Paused, or a new consent to give: those in hand must not be recorded either.
    if (failure.final && upcoming(speaker).length) {
      change(speaker, "prompts", () => []);
      emit("prompts", speaker.id);
    }
    throw failure;
  });
  if (!everyone().some(({ id }) => id === speaker.id)) return;
  const done = [...unsent.map((take) => take.stimulus.id), ...list(speaker, "passed").slice(passedBefore)];
  const fresh = offered.filter(({ id }) => !done.includes(id));

  change(speaker, "prompts", (held) => {
    // What is on screen stays first, and a second round of skipped ones stays until it is done.
    const kept = held.filter(({ id, again }) => again || fresh.some((other) => other.id === id));
    const added = fresh.filter(({ id }) => !kept.some((other) => other.id === id));
    const renewed = kept.map((old) => ({ ...old, ...fresh.find(({ id }) => id === old.id) }));
    return [...renewed, ...added.map((stimulus) => ({ ...stimulus, again: skipped }))];
  });
  emit("prompts", speaker.id);
}

async function sendNotes(speaker) {
  for (const note of list(speaker, "notes")) {
    await callAs(speaker, "POST", note[0], { json: note[1] }).catch((failure) => {
      if (!failure.final) throw failure;
    });
    change(speaker, "notes", (notes) => notes.filter((other) => JSON.stringify(other) !== JSON.stringify(note)));
  }
}
