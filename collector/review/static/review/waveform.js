const COLOURS = { speech: "#c5e6d9", wave: "#0b4f4a", shared: "#d98a00", playhead: "#b3261e" };

/** `shared` is the [start, end] that a duplicate has in common with the other recording. */
export function draw(canvas, { sound, peaks, audio }, shared) {
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  if (!sound.duration_s) return;
  const pen = canvas.getContext("2d");
  const x = (seconds) => (seconds / sound.duration_s) * width;

  pen.fillStyle = COLOURS.speech;
  for (const [start, end] of sound.speech) pen.fillRect(x(start), 0, x(end - start), height);

  pen.fillStyle = COLOURS.wave;
  const step = width / peaks.length;
  peaks.forEach((peak, column) => {
    const tall = Math.max(1, peak * height * 0.85);
    pen.fillRect(column * step, (height - tall) / 2, Math.max(1, step), tall);
  });

  if (shared) {
    pen.fillStyle = COLOURS.shared;
    pen.fillRect(x(shared[0]), 0, x(shared[1] - shared[0]), 7 * devicePixelRatio);
  }
  pen.fillStyle = COLOURS.playhead;
  pen.fillRect(x(audio.currentTime) - devicePixelRatio, 0, 2 * devicePixelRatio, height);
}
