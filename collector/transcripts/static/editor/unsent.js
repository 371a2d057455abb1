// Work that the server does not have yet. Each tab has its own copy, so none can clear another's.
// No copy holds the words of a personal segment, and a recall takes text out of them all.
import { overlap } from "./segments.js";
import { withLine } from "./standard.js";

const PREFIX = "batao-unsent:", IDS_AT_ONCE = 50, PATIENCE_MS = 10000, NEAR_MS = 2000;
const keyOf = (job, name) => `${PREFIX}${document.getElementById("editor").dataset.user}:${job}:${name}`;
const samePlace = (a, b) => a.start === b.start && a.end === b.end;
const wordless = (segment) => withLine({ ...segment, text: "" }, "");
/** A second line that was cut by a guess may still hold the words of a mark beside it. */
const isSuspect = ({ standard_stale, start, end }, marks) => standard_stale && marks.some((mark) => overlap(mark, { start: start - NEAR_MS, end: end + NEAR_MS }));

/** Tells the editor's tabs who has signed out. */
export const signOuts = new BroadcastChannel("batao-sign-outs");

/** The copies of everybody who has used this browser, as {key, user, job, name}. */
export function entries() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => {
      const [, user, job, name] = key.split(":");
      return { key, user, job, name };
    });
  } catch {
    return []; // The browser allows no storage.
  }
}

export const read = ({ key }) => JSON.parse(localStorage.getItem(key));

export function dropWhere(unwanted) {
  for (const { key } of entries().filter(unwanted)) localStorage.removeItem(key);
}

export const drop = (job, name) => dropWhere(({ key }) => key === keyOf(job, name));

/** False if the browser has no room. */
export function keep(job, name, copy) {
  try {
    write(keyOf(job, name), { ...copy, page: location.pathname });
    return true;
  } catch {
    return false;
  }
}

/**
 * This person's copies of a transcript that has just come from the server, less what it marks.
 * `inHand` is the copy that this tab was overtaken with, which the browser may have had no room for.
 */
export function copiesOf({ id, version, last_change, document: { segments } }, inHand) {
  const latest = { version, last_change, marks: segments.filter(({ personal }) => personal) };
  redact(id, latest);
  const kept = entries().filter(({ key, name }) => key === keyOf(id, name) && name !== inHand?.name).map((entry) => ({ ...read(entry), name: entry.name }));
  // A mark can be lifted again, so its words come back from the server while that has them.
  const restored = (mine) => {
    const theirs = mine.personal && !mine.text && segments.find((each) => each.id === mine.id && samePlace(each, mine));
    return theirs ? withLine({ ...mine, text: theirs.text }, theirs.standard_text, theirs.standard_stale) : mine;
  };
  return [inHand && redacted(inHand, latest), ...kept].filter(Boolean).map((copy) => withSegments(copy, restored));
}

/** Applies the server's recalls to every copy. Gives those of the copies' and `open` recordings. */
export async function applyRecalls(open = []) {
  const ids = [...new Set([...open, ...entries().map(({ job }) => job)])], found = { gone: [], marked: [] };
  for (let at = 0; at < ids.length; at += IDS_AT_ONCE) {
    const query = new URLSearchParams(ids.slice(at, at + IDS_AT_ONCE).map((id) => ["id", id]));
    const { gone, marked } = await fetch(`/api/v1/transcript-recalls?${query}`, { signal: AbortSignal.timeout(PATIENCE_MS) })
      .then((response) => (response.ok ? response.json() : Promise.reject()))
      .catch(() => ({ gone: [], marked: [] })); // The next page asks again.
    dropWhere(({ job }) => gone.includes(job));
    for (const each of marked) redact(each.id, { ...each, marks: each.personal.map(([start, end]) => ({ start: Math.round(start * 1000), end: Math.round(end * 1000) })) });
    found.gone.push(...gone);
    found.marked.push(...marked);
  }
  return found;
}

function redact(job, latest) {
  for (const entry of entries().filter((each) => each.job === job)) {
    const copy = redacted(read(entry), latest);
    if (copy) write(entry.key, copy);
    else localStorage.removeItem(entry.key);
  }
}

/** A copy without the text under marks that were made after it, or null if it changed only that. */
function redacted(copy, { version, last_change, marks }) {
  const isCurrent = copy.version === version || (copy.sent?.id === last_change && copy.sent.version + 1 === version);
  const unseen = isCurrent ? [] : marks.filter((mark) => !copy.doc.segments.some((mine) => mine.personal && samePlace(mine, mark)));
  const isMarked = (mine) => unseen.some((mark) => overlap(mark, mine));
  const lost = new Set(copy.doc.segments.filter((mine) => !mine.personal && isMarked(mine)).map(({ id }) => id));
  const changed = copy.changed.filter((id) => !lost.has(id));
  if (copy.changed.length && !changed.length) return null;
  return { ...withSegments(copy, (mine) => (isMarked(mine) ? wordless(mine) : isSuspect(mine, unseen) ? withLine(mine, "") : mine)), changed };
}

function write(key, copy) {
  const marks = copy.doc.segments.filter(({ personal }) => personal);
  const text = JSON.stringify(withSegments(copy, (mine) => (mine.personal ? wordless(mine) : isSuspect(mine, marks) ? withLine(mine, "") : mine)));
  if (text !== localStorage.getItem(key)) localStorage.setItem(key, text);
}

function withSegments(copy, rewrite) {
  const rewritten = (doc) => ({ ...doc, segments: doc.segments.map(rewrite) });
  return { ...copy, doc: rewritten(copy.doc), sent: copy.sent && { ...copy.sent, document: rewritten(copy.sent.document) } };
}
