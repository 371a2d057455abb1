// Accept, reject, pass and undo.

import { call } from "./api.js";
import * as claims from "./claims.js";
import { $, tagButtons, tell } from "./view.js";

const IN_DOUBT = "The server did not answer, so this may or may not be saved. Check your connection and do the same again: it counts only once.";

const done = [];
let busy = false;
let refilled = Promise.resolve();

/** A key pressed while a verdict is on its way is dropped: it would hit a clip nobody has heard. */
export async function act(action) {
  if (busy) return;
  busy = true;
  const meant = claims.current?.id;
  await refilled;
  let inDoubt = false;
  try {
    if (claims.current?.id === meant) await action();
  } catch (error) {
    inDoubt = error.inDoubt;
    tell(error.message, "warn");
  }
  $("undo").hidden = !done.length;
  // A refill would take the recording away if it was decided, and the next press would hit another.
  if (!inDoubt) refilled = claims.refill().catch(({ message }) => tell(message, "warn"));
  if (!claims.current) await refilled;
  busy = false;
}

/** The server takes a repeat as done, so a request with no answer is sent once more. */
async function send(method, path, json) {
  for (let tries = 0; tries < 2; tries++) {
    try {
      return await call(method, path, json);
    } catch (error) {
      if (error.status) throw error;
    }
  }
  throw Object.assign(new Error(IN_DOUBT), { inDoubt: true });
}

export async function decide(verdict, reason = "", because = "") {
  const { id, version, task, speaker } = claims.current;
  const tags = tagButtons.filter((button) => button.ariaPressed === "true").map((button) => button.dataset.tag);
  const given = { verdict, reason, tags };
  const whose = `${speaker ?? "Imported audio"}${because && `: ${because}`}.`;
  try {
    if (task === "second_opinion") {
      await send("POST", `recordings/${id}/second-opinion`, { ...given, version });
      done.push({ id, version });
      tell(`Second opinion saved (${verdict}) · ${whose}`);
    } else {
      const [outcome] = (await send("POST", "decisions", { ...given, recordings: [{ id, version }] })).recordings;
      done.push(outcome);
      if (outcome.status === `${verdict}ed`) tell(`${verdict === "accept" ? "Accepted" : "Rejected"} · ${whose}`);
      else tell(`Saved, but it stays ${outcome.status}, since no audio has been read from it.`, "warn");
    }
  } catch (error) {
    if (error.status === 409) await claims.open(id); // Show what the other person decided.
    if ([404, 410].includes(error.status)) claims.advance();
    throw error;
  }
  claims.advance();
}

export async function pass() {
  const { id, speaker } = claims.current;
  try {
    await send("POST", `recordings/${id}/pass`);
  } catch (error) {
    if (error.status !== 404) throw error;
  }
  tell(`Passed · ${speaker ?? "Imported audio"}. It is left to the others for a day.`);
  done.push({ id, passed: true });
  claims.advance();
}

export async function undo() {
  const last = done.pop();
  try {
    if (last.passed) await send("DELETE", `recordings/${last.id}/pass`);
    else await send("POST", `recordings/${last.id}/undo`, { version: last.version });
    await claims.open(last.id);
  } catch (error) {
    if (!error.status) done.push(last); // The server never answered, so it can be tried again.
    throw error;
  }
  // An undo makes a new version, which earlier steps on this recording must now name.
  for (const step of done) if (step.id === last.id) step.version = claims.current.version;
  tell("Undone. Decide it again.");
}
