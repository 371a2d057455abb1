// Plays one clip at a time, at the reviewer's speed, with or without its silences.

const SPEEDS = [0.75, 1, 1.25, 1.5, 2, 3];
const MARGIN_S = 0.25; // Kept on each side of speech, so that no word is cut.

export const player = {
  clip: null,
  blocked: false,
  speed: SPEEDS.find((speed) => speed === Number(localStorage.reviewSpeed)) ?? 1,
  skips: localStorage.reviewSkips === "true",

  async play(clip, from) {
    this.stop();
    this.clip = clip;
    await clip.ready;
    if (this.clip !== clip || !clip.audio.src) return;
    if (from !== undefined) clip.audio.currentTime = from;
    clip.audio.playbackRate = this.speed;
    this.blocked = false;
    // A browser plays nothing until the page has had a key or a click.
    await clip.audio.play().catch(({ name }) => (this.blocked = name === "NotAllowedError"));
  },

  stop() {
    this.clip?.audio.pause();
    this.clip = null;
  },

  toggle() {
    if (this.clip.audio.paused) this.play(this.clip);
    else this.clip.audio.pause();
  },

  seek(by) {
    this.clip.audio.currentTime = Math.max(0, this.clip.audio.currentTime + by);
  },

  changeSpeed(steps) {
    localStorage.reviewSpeed = this.speed = SPEEDS[SPEEDS.indexOf(this.speed) + steps] ?? this.speed;
    this.clip.audio.playbackRate = this.speed;
  },

  toggleSkipping() {
    localStorage.reviewSkips = this.skips = !this.skips;
  },

  /** A clip in which no speech was found plays whole: the detector may have been wrong. */
  skipSilence() {
    const { audio, sound } = this.clip;
    if (!this.skips || audio.paused || audio.seeking || !sound.speech.length) return;
    const next = sound.speech.find(([, end]) => end + MARGIN_S > audio.currentTime);
    const resume = next ? next[0] - MARGIN_S : sound.duration_s;
    if (resume - audio.currentTime > MARGIN_S) audio.currentTime = resume;
  },
};
