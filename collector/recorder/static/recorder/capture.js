// One take, from the first sound until it is saved or thrown away.

import { barren, openMicrophone, recordingType } from "./microphone.js";
import { campaign, gettext, randomUuid } from "./page.js";
import { idsOf } from "./speakers.js";
import * as store from "./takestore.js";

const PIECE_MS = 500;
const BITS_PER_S = 64000;
const lockName = (take) => `batao-take-${take.uuid}`;

/** An unsaved take that this tab holds. The browser frees the lock if the tab dies. */
function draftOf(take, pieces) {
  const draft = { take, pieces, audio: () => new Blob(pieces, { type: take.type }) };
  const released = new Promise((resolve) => (draft.release = resolve));
  navigator.locks?.request(lockName(take), () => released).catch(() => {});
  draft.discard = () => store.remove(take).finally(draft.release);
  return draft;
}

/** Unsaved takes of this speaker that a closed or crashed tab left behind. */
export async function leftBehind(speaker) {
  const locks = await navigator.locks?.query().catch(() => {});
  return (await store.all()).filter(
    (take) =>
      take.state === "draft" &&
      idsOf(speaker).includes(take.speaker.id) &&
      !locks?.held.some(({ name }) => name === lockName(take)),
  );
}

export const reopen = async (take) => draftOf(take, [await store.audioOf(take)]);

/** Starts recording. `finished` gives the draft, once it is stopped or interrupted. */
export async function capture(speaker, stimulus, onTick) {
  let startedAt, interruption;
  const seconds = () => (startedAt ? (performance.now() - startedAt) / 1000 : 0);
  const microphone = await openMicrophone((level) => {
    onTick(level, seconds());
    if (seconds() > campaign.max_duration_s - 1) {
      stop(gettext("That is the longest that a recording can be. Please save it."));
    }
  });
  const type = recordingType();
  const recorder = new MediaRecorder(microphone.stream, { mimeType: type, audioBitsPerSecond: BITS_PER_S });
  const take = {
    uuid: randomUuid(),
    state: "draft",
    campaign: campaign.slug,
    speaker: { id: speaker.id, token: speaker.token },
    consentVersion: speaker.consent_version,
    stimulus,
    type,
    device: { ...microphone.device, mimeType: type },
    madeAt: Date.now(),
    seconds: 0,
  };
  const draft = draftOf(take, []);

  let writing = Promise.resolve();
  recorder.ondataavailable = ({ data }) => {
    if (!data.size) return;
    const index = draft.pieces.push(data) - 1;
    take.seconds = seconds();
    take.device.mimeType = data.type || type;
    writing = writing.then(() => store.put(take, draft.pieces, index));
  };

  function stop(why) {
    interruption ??= why;
    if (recorder.state !== "inactive") recorder.stop();
  }
  const lost = () => stop(gettext("The microphone was interrupted. We kept what you said."));
  const left = () => document.hidden && stop(gettext("Recording stopped when you left the page. We kept what you said."));
  microphone.track.onended = microphone.track.onmute = recorder.onerror = lost;
  document.addEventListener("visibilitychange", left);

  const finished = new Promise((resolve) => {
    recorder.onstop = async () => {
      if (interruption === undefined) lost(); // The browser stopped by itself.
      document.removeEventListener("visibilitychange", left);
      microphone.close();
      if (!draft.pieces.length && !interruption && seconds() > 1) barren.add(type);
      await writing;
      resolve(Object.assign(draft, { interruption, silent: microphone.heardNothing() }));
    };
  });
  recorder.start(PIECE_MS);
  startedAt = performance.now();
  return { finished, staysAwake: microphone.staysAwake, stop: () => stop("") };
}
