// One recording's sound. It starts loading when it is made, so the next one is ready in time.

const LONGEST_KEPT_S = 900; // An import can run for hours: it is streamed, with no waveform.
const COLUMNS = 1200;

export class Clip {
  audio = new Audio();
  peaks = [];
  problem = "";
  #abort = new AbortController();

  constructor(sound) {
    this.sound = sound;
    if (sound.stimulus?.url) new Image().src = sound.stimulus.url;
    this.ready = this.#load().catch((error) => (this.problem = error.message));
  }

  async #load() {
    const { audio: path, duration_s } = this.sound;
    if (!path) throw new Error("There is no audio: it is not checked yet, or could not be read.");
    if (duration_s > LONGEST_KEPT_S) return void (this.audio.src = path);
    const response = await fetch(path, { signal: this.#abort.signal }).catch(() => null);
    if (!response?.ok) throw new Error("The audio could not be loaded. Pass, or load the page again.");
    const file = await response.blob();
    this.audio.src = URL.createObjectURL(file);
    const decoded = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(await file.arrayBuffer());
    this.peaks = peaksOf(decoded.getChannelData(0));
  }

  discard() {
    this.#abort.abort();
    this.audio.pause();
    URL.revokeObjectURL(this.audio.src);
  }
}

/** From 0 to 1. Scaled up to the loudest, but not so far that silence looks like speech. */
function peaksOf(samples) {
  const peaks = new Float32Array(COLUMNS);
  for (let index = 0; index < samples.length; index++) {
    const column = Math.floor((index * COLUMNS) / samples.length);
    peaks[column] = Math.max(peaks[column], Math.abs(samples[index]));
  }
  const loudest = Math.max(0.05, ...peaks);
  return peaks.map((peak) => peak / loudest);
}
