// The list of segments. Rows are plain text, and one text box moves to the row in hand.
import { $, clock, colourOf, make } from "./page.js";

export const box = $("typing").content.firstElementChild.cloneNode();
const rows = new Map();
let shown = null, current = null, doubtsIn;

export const idOf = (element) => Number(element.closest("li").dataset.id);

/** `find` gives the [from, to] of a segment's doubtful words. Every row is drawn afresh. */
export function markDoubts(find) {
  [doubtsIn, shown] = [find, null];
  for (const row of rows.values()) row.segment = null;
}

function marked(segment) {
  const { text } = segment, nodes = [];
  let at = 0;
  for (const [from, to] of doubtsIn(segment)) {
    nodes.push(text.slice(at, from), make("mark", {}, text.slice(from, to)));
    at = to;
  }
  return [...nodes, text.slice(at)].filter(Boolean);
}

function fill(row, segment, name) {
  const [tick, voice, times, words] = row.element.children;
  row.element.classList.toggle("personal", segment.personal);
  tick.textContent = segment.reviewed ? "✓" : "";
  voice.textContent = name;
  voice.style.color = colourOf(segment.speaker);
  times.textContent = `${clock(segment.start)}–${clock(segment.end)}`;
  words.firstChild.replaceChildren(...marked(segment));
  Object.assign(row, { segment, name });
}

function newRow(id) {
  const row = { element: $("row").content.firstElementChild.cloneNode(true) };
  row.element.dataset.id = id;
  rows.set(id, row);
  return row;
}

function list(doc) {
  const ids = new Set(doc.segments.map(({ id }) => id));
  for (const [id, { element }] of rows) if (!ids.has(id)) { element.remove(); rows.delete(id); }
  let next = $("rows").firstChild;
  for (const segment of doc.segments) {
    const row = rows.get(segment.id) ?? newRow(segment.id), name = doc.speakers[segment.speaker];
    if (row.segment !== segment || row.name !== name) fill(row, segment, name);
    if (row.element === next) next = next.nextSibling;
    else $("rows").insertBefore(row.element, next);
  }
}

export function showRows(doc, segment) {
  const typing = document.activeElement === box;
  if (doc !== shown) list((shown = doc));
  const element = rows.get(segment?.id)?.element;
  if (element !== current) {
    current?.removeAttribute("aria-current");
    element?.setAttribute("aria-current", "true");
    element?.lastChild.append(box);
    element?.scrollIntoView({ block: "nearest" });
    current = element;
  }
  if (!segment) return;
  // Setting the value would end an input method's composition.
  if (box.value !== segment.text) {
    const caret = box.selectionEnd;
    box.value = segment.text;
    box.setSelectionRange(caret, caret);
  }
  const marks = `${segment.reviewed ? "" : "not "}reviewed${segment.personal ? ", personal" : ""}`;
  box.ariaLabel = `Segment ${doc.segments.indexOf(segment) + 1}, ${doc.speakers[segment.speaker]}, ${marks}`;
  if (typing && document.activeElement !== box) box.focus();
}
