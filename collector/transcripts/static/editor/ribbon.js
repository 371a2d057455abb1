// Who speaks when, painted for the stretch of time from..to.
import { clock, colourOf } from "./page.js";

const TICKS_MS = [100, 500, 1000, 2000, 5000, 10000, 30000, 60000, 300000, 900000, 3600000];
const LANE = 18;

function prepare(canvas, from, to) {
  const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  return { pen, width, height, x: (ms) => ((ms - from) / (to - from)) * width };
}

export function paintRibbon(canvas, doc, from, to) {
  const { pen, width, height, x } = prepare(canvas, from, to);
  pen.font = "11px system-ui";
  let busyUntil = 0;
  for (const { start, end, speaker, personal } of doc.segments) {
    const top = start < busyUntil ? LANE / 2 : 0; // People talk over each other.
    busyUntil = Math.max(busyUntil, end);
    if (end < from || start > to) continue;
    const left = Math.max(x(start), 0), wide = Math.max(x(end) - left - 1, 1);
    pen.fillStyle = personal ? "#1c2322" : colourOf(speaker);
    pen.fillRect(left, top, wide, LANE - top);
    const label = personal ? "Personal" : doc.speakers[speaker];
    pen.fillStyle = "#fff";
    if (!top && pen.measureText(label).width + 8 < wide) pen.fillText(label, left + 4, 13);
  }
  const step = TICKS_MS.find((ms) => (ms / (to - from)) * width >= 70) ?? TICKS_MS.at(-1);
  pen.fillStyle = "#4d5856";
  for (let ms = Math.ceil(from / step) * step; ms < to; ms += step) {
    pen.fillRect(x(ms), LANE + 2, 1, 6);
    pen.fillText(clock(ms, step < 1000 ? 1 : 0), x(ms) + 3, height - 3);
  }
}

/** Veils the sound that is not to be transcribed. */
export function paintOutside(canvas, parts, from, to) {
  canvas.hidden = !parts;
  if (!parts) return;
  const { pen, width, height, x } = prepare(canvas, from, to);
  pen.fillStyle = "#e4e2dbd0";
  pen.fillRect(0, 0, width, height);
  for (const [start, end] of parts) pen.clearRect(x(start), 0, x(end) - x(start), height);
}

/** Segments that are still to be reviewed are pale. */
export function paintOverview(canvas, doc, duration) {
  const { pen, height, x } = prepare(canvas, 0, duration);
  for (const { start, end, speaker, reviewed } of doc.segments) {
    pen.fillStyle = colourOf(speaker) + (reviewed ? "" : "55");
    pen.fillRect(x(start), 0, Math.max(x(end) - x(start), 1), height);
  }
}
