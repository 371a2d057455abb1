// The list of segments. Rows are plain text, and the text boxes move to the row in hand.
import { $, clock, colourOf, make } from "./page.js";
import { needsChecking } from "./standard.js";

export const [box, standardBox] = [...$("typing").content.children].map((each) => each.cloneNode());
/** Each box's `name` is the field that it edits. */
export const boxes = [box, standardBox];
export const boxInUse = () => (document.activeElement === standardBox ? standardBox : box);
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
  if (segment.standard_text || row.element.querySelector(".standard")) {
    const line = secondLine(row.element);
    line.classList.toggle("stale", needsChecking(segment));
    line.querySelector("p").textContent = segment.standard_text ?? "";
  }
  Object.assign(row, { segment, name });
}

/** A row gets one only when it needs it. */
const secondLine = (element) => element.querySelector(".standard") ?? element.appendChild($("second-line").content.firstElementChild.cloneNode(true));

function showText(target, text = "") {
  // Setting the value would end an input method's composition.
  if (target.value === text) return;
  const caret = target.selectionEnd;
  target.value = text;
  target.setSelectionRange(caret, caret);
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

export function showRows(doc, segment, hasSecondLines) {
  const typing = boxes.find((each) => each === document.activeElement);
  if (doc !== shown) list((shown = doc));
  const element = rows.get(segment?.id)?.element;
  if (element !== current || hasSecondLines !== standardBox.isConnected) {
    current?.removeAttribute("aria-current");
    element?.setAttribute("aria-current", "true");
    element?.querySelector(".words").append(box);
    standardBox.remove();
    if (element && hasSecondLines) secondLine(element).lastChild.append(standardBox);
    element?.scrollIntoView({ block: "nearest" });
    current = element;
  }
  if (!segment) return;
  for (const each of boxes) showText(each, segment[each.name]);
  const marks = `${segment.reviewed ? "" : "not "}reviewed${segment.personal ? ", personal" : ""}`;
  box.ariaLabel = `Segment ${doc.segments.indexOf(segment) + 1}, ${doc.speakers[segment.speaker]}, ${marks}`;
  standardBox.ariaLabel = `In standard spelling${needsChecking(segment) ? ", to be checked" : ""}`;
  if (typing && document.activeElement !== typing) typing.focus();
}
