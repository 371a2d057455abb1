// Time at work: the short gaps between one sign of it and the next.
const PAUSE_MS = 15000, LISTENING_MS = 60000;
let worked = 0, lastSign = -Infinity, lastTouch = -Infinity;

function sign() {
  const now = performance.now();
  if (now - lastSign <= PAUSE_MS) worked += now - lastSign;
  lastSign = now;
}

for (const name of ["keydown", "input", "pointerdown", "wheel"]) {
  addEventListener(name, () => { sign(); lastTouch = lastSign; }, { capture: true, passive: true });
}
addEventListener("blur", () => (lastSign = lastTouch = -Infinity));

/** Sound that was left playing soon stops counting. */
export function listening() {
  if (performance.now() - lastTouch <= LISTENING_MS) sign();
}

export function takeActiveMs() {
  const ms = Math.round(worked);
  worked = 0;
  return ms;
}
