// Sends saved takes in the background. A take leaves the phone only on the server's answer.

import { emit, gettext, on } from "./page.js";
import { callAs, idsOf, onPhone } from "./speakers.js";
import * as store from "./takestore.js";

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60000;
const SLOWEST_BYTES_PER_MS = 2;

const otherTabs = globalThis.BroadcastChannel && new BroadcastChannel("batao-outbox");
if (otherTabs) otherTabs.onmessage = ({ data }) => emit(data.name, data.detail);
function tellEveryTab(name, detail) {
  emit(name, detail);
  otherTabs?.postMessage({ name, detail });
}

let waitMs = FIRST_WAIT_MS;
// Speakers whom the server no longer lets this phone send for. Their takes wait for their return.
const shutOut = new Set();
let timer;
let rounds = Promise.resolve();

const current = async (uuid) => (await store.all()).find((take) => take.uuid === uuid);

export async function post(take, pieces) {
  await store.put({ ...take, state: "saved" }, pieces);
  tellEveryTab("outbox");
  sendNow();
}

export async function discard(take) {
  await store.remove(take);
  tellEveryTab("outbox");
}

/** Deletes a saved take. It may be on its way, or there already with its answer lost. */
export async function withdraw(take) {
  await store.put({ ...take, state: "withdrawn" });
  tellEveryTab("outbox");
  sendNow();
}

/** Resolves when every waiting take has been tried once. */
export function sendNow() {
  waitMs = FIRST_WAIT_MS;
  return send();
}

function send() {
  // One tab at a time, since data costs money. Sending twice would be harmless.
  const alone = () => navigator.locks?.request("batao-outbox", round) ?? round();
  rounds = rounds.then(alone).catch(round);
  return rounds;
}

async function round() {
  clearTimeout(timer);
  let again = false;
  for (const { uuid } of await store.all()) {
    try {
      const take = await current(uuid);
      if (take?.state === "saved" && !shutOut.has(take.speaker.id)) await upload(take);
      if (take?.state === "withdrawn") await erase(take);
    } catch (failure) {
      again = true;
      if (failure.status === 0) break; // No connection: the rest would fail too.
    }
  }
  if (!again) return;
  timer = setTimeout(send, waitMs * (0.5 + Math.random()));
  waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS);
}

async function upload(take) {
  const audio = await store.audioOf(take);
  const form = new FormData();
  form.set("stimulus", take.stimulus.id);
  form.set("consent_version", take.consentVersion);
  form.set("device", JSON.stringify(take.device));
  form.set("audio", audio, "take");
  const patienceMs = 20000 + audio.size / SLOWEST_BYTES_PER_MS;
  try {
    const answer = await callAs(take.speaker, "PUT", `recordings/${take.uuid}`, { form, patienceMs });
    if (answer?.id !== take.uuid) throw new Error("That answer was not about this take.");
    if ((await current(take.uuid))?.state === "withdrawn") return erase(take);
    await store.remove(take);
    tellEveryTab("sent", { speaker: take.speaker.id, uuid: take.uuid });
  } catch (failure) {
    if (failure.code === "deleted") await store.remove(take);
    else if ([401, 404].includes(failure.status) && !onPhone().flatMap(idsOf).includes(take.speaker.id)) shutOut.add(take.speaker.id);
    else if (failure.final) await store.put({ ...take, state: "refused", why: failure.message });
    else if (failure.status === 413) {
      await store.put({ ...take, state: "refused", why: gettext("It is too large to send.") });
    } else throw failure;
  }
  tellEveryTab("outbox");
}

async function erase(take) {
  await callAs(take.speaker, "DELETE", `recordings/${take.uuid}`).catch((failure) => {
    if (!failure.final) throw failure;
  });
  await discard(take);
}

on("people", () => {
  if (!shutOut.size) return;
  shutOut.clear();
  sendNow();
});
addEventListener("online", sendNow);
document.addEventListener("visibilitychange", () => document.hidden || sendNow());
addEventListener("beforeunload", (event) => store.anyOnlyInMemory() && event.preventDefault());
