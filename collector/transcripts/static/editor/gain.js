// Makes quiet audio louder than a media element's own volume can. The file is not changed.
import { $ } from "./page.js";
import { player } from "./player.js";
import { clamp } from "./segments.js";

const MOST_DB = 30;
let amplifier, source, decibels = 0;

export function changeGain(by) {
  amplifier ??= new GainNode(new AudioContext());
  const { context } = amplifier;
  if (source?.mediaElement !== player.audio) {
    source?.disconnect();
    source = context.createMediaElementSource(player.audio);
    source.connect(amplifier).connect(context.destination);
  }
  context.resume();
  setGain(clamp(decibels + by, 0, MOST_DB));
}

/** For each new recording, since a loud one at the last one's gain would hurt. */
export const resetGain = () => setGain(0);

function setGain(to) {
  decibels = to;
  if (amplifier) amplifier.gain.value = 10 ** (to / 20);
  $("gain").textContent = `${to ? "+" : ""}${to} dB`;
}
