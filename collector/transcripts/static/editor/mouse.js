// The mouse: on rows, on the waveform and on a segment's edges.
import { run } from "./commands.js";
import { moveEdge } from "./edits.js";
import { $ } from "./page.js";
import { player } from "./player.js";
import { box, boxes, idOf, standardBox } from "./rows.js";
import { attempt, session } from "./session.js";
import { timeline } from "./timeline.js";

const DRAG_PIXELS = 4;

function goTo(at) {
  const under = [session.segment, ...session.doc.segments].find((each) => each && each.start <= at && at < each.end);
  if (under && under !== session.segment) session.select(under);
  timeline.choose(null);
  player.seek(at);
}

/** The place in a row's text that is under the pointer. Marks cut that text into several nodes. */
function caretAt(words, x, y) {
  const position = words && document.caretPositionFromPoint?.(x, y);
  if (!position || !words.contains(position.offsetNode)) return undefined;
  const before = new Range();
  before.setStart(words, 0);
  before.setEnd(position.offsetNode, position.offset);
  return before.toString().length;
}

$("rows").addEventListener("mousedown", (event) => {
  const { target, clientX, clientY } = event;
  if (boxes.includes(target) || !target.closest("li") || event.button) return;
  event.preventDefault();
  const segment = session.doc.segments.find(({ id }) => id === idOf(target));
  session.select(segment, caretAt(target.closest("p"), clientX, clientY), target.closest(".standard") ? standardBox : box);
  run(target.matches(".tick") ? "reviewed" : target.matches(".voice") && !session.locked ? "speaker" : "replay");
});

for (const id of ["track", "overview"]) $(id).addEventListener("mousedown", (event) => event.preventDefault());

$("overview").addEventListener("click", ({ offsetX, target }) => attempt(() => goTo(Math.round((offsetX / target.clientWidth) * player.duration))));

$("track").addEventListener("pointerdown", (down) => {
  if (down.button || !session.job) return;
  const track = $("track"), { edge } = down.target.dataset, first = timeline.timeAt(down.clientX), before = session.doc, segment = session.segment;
  let dragged = false;
  track.setPointerCapture(down.pointerId);
  track.onpointermove = ({ clientX }) => {
    if (!(dragged ||= Math.abs(clientX - down.clientX) >= DRAG_PIXELS)) return;
    const at = timeline.timeAt(clientX);
    if (edge) attempt(() => session.change(() => moveEdge(before, segment, edge, session.keptInPart(at), player.duration), down));
    else timeline.choose({ start: Math.min(first, at), end: Math.max(first, at) });
  };
  track.onpointerup = () => dragged || goTo(first);
  track.onlostpointercapture = () => (track.onpointermove = track.onpointerup = null);
});

$("track").addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  timeline.zoom(Math.exp(-event.deltaY / 300));
}, { passive: false });
