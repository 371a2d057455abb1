// The microphone. It is opened afresh for each take, so a call or a screen lock between takes
// cannot leave a stream that looks live and hears nothing.

import { gettext } from "./page.js";

// A corpus needs the voice as it was, not as the browser would clean it.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const WEBM = ["audio/webm;codecs=opus", "audio/ogg;codecs=opus"];
const MP4 = ["audio/mp4;codecs=mp4a.40.2", "audio/mp4", "audio/mp4;codecs=opus"];
const IN_APP = "inApp" in document.body.dataset;
const SILENT_DB = -65;

/** Formats that this browser offered, and then gave no bytes in. */
export const barren = new Set();

export function recordingType() {
  // Safari offers WebM, and says that it plays it, yet cannot play its own.
  const types = navigator.vendor.startsWith("Apple") ? [...MP4, ...WEBM] : [...WEBM, ...MP4];
  const usable = types.filter((type) => MediaRecorder.isTypeSupported(type) && new Audio().canPlayType(type));
  return usable.find((type) => !barren.has(type)) ?? usable[0];
}

const openElsewhere = () =>
  gettext("This app's browser cannot use the microphone. Open this page in Chrome, Safari or Firefox.");

/** Why this browser cannot record at all, if it cannot. */
export function obstacle() {
  if (!isSecureContext) {
    return gettext("The microphone needs a secure address. Ask the organiser for a link that starts with https.");
  }
  if (navigator.mediaDevices?.getUserMedia && globalThis.MediaRecorder && recordingType()) return "";
  if (IN_APP) return openElsewhere();
  return gettext("This browser cannot record. Open this page in a recent Chrome, Safari or Firefox.");
}

function explain(error) {
  if (error.name === "NotFoundError") return gettext("No microphone was found. Connect one and try again.");
  if (!["NotAllowedError", "SecurityError"].includes(error.name)) {
    return gettext("The microphone is busy. End any call, close other apps that use it, and try again.");
  }
  if (IN_APP) return openElsewhere();
  return gettext("The microphone is blocked. Tap the icon beside the address, allow the microphone, and try again.");
}

/** `onLevel` gets the loudness, from 0 to 1, many times a second. Throws a readable message. */
export async function openMicrophone(onLevel) {
  if (obstacle()) throw new Error(obstacle());
  // Before any await: iOS grants both only during a tap.
  const context = new AudioContext();
  const awake = Promise.resolve(navigator.wakeLock?.request("screen")).catch(() => {});
  const letSleep = () => awake.then((lock) => lock?.release());
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: { ...UNPROCESSED, channelCount: 1 } });
  } catch (error) {
    context.close();
    letSleep();
    throw new Error(explain(error));
  }
  context.resume();
  const analyser = new AnalyserNode(context, { fftSize: 4096 });
  context.createMediaStreamSource(stream).connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  let loudestDb;
  const meter = setInterval(() => {
    if (context.state !== "running") return onLevel(0);
    analyser.getFloatTimeDomainData(samples);
    const db = 20 * Math.log10(samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 1e-6));
    loudestDb = Math.max(loudestDb ?? db, db);
    onLevel(Math.max(0, Math.min(1, 1 + db / 55)));
  }, 80);

  const [track] = stream.getAudioTracks();
  const { deviceId, groupId, ...settings } = track.getSettings();
  return {
    stream,
    track,
    device: { ...settings, userAgent: navigator.userAgent },
    staysAwake: awake.then(Boolean),
    // A meter that never ran proves nothing.
    heardNothing: () => loudestDb !== undefined && loudestDb < SILENT_DB,
    close() {
      clearInterval(meter);
      track.stop();
      if (context.state !== "closed") context.close();
      letSleep();
    },
  };
}
