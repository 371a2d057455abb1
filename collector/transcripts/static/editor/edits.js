// Each edit takes a document and gives a new one, or throws Refused. Nothing is changed in place.
import { MAX_NAME, MAX_SPEAKERS, MAX_TEXT, clamp, freshId, insist, overlap, printable, replacing } from "./segments.js";
import { divided, inStandardSpelling, needsChecking, withLine, withText } from "./standard.js";

const NEW_MS = 2000;
const MARKED_MEANWHILE = "Part of this is marked as personal in the newer version. Make your change again around the mark.";
const part = (text, from, to) => printable(text.slice(from, to)).trim();
const amend = (doc, segment, fields) => replacing(doc, [segment], [{ ...segment, ...fields }]);

/** `field` is "text" or "standard_text". */
export function setText(doc, segment, text, field = "text") {
  insist(text.length <= MAX_TEXT, "A segment has at most 20,000 characters.");
  const changed = (field === "text" ? withText : withLine)(segment, printable(text));
  return { ...doc, segments: doc.segments.with(doc.segments.indexOf(segment), changed) };
}

export function insertTag(doc, segment, tag, from, to, field = "text") {
  const text = segment[field] ?? "", before = text.slice(0, from).replace(/\S$/, "$& ");
  return setText(doc, segment, `${before}[${tag}] ${text.slice(to).trimStart()}`, field);
}

export const setReviewed = (doc, segment, reviewed) => (segment.reviewed === reviewed ? doc : amend(doc, segment, { reviewed }));
/** Both lines have been read, and are right. */
export const confirm = (doc, segment) =>
  (needsChecking(segment) ? replacing(doc, [segment], [withLine({ ...segment, reviewed: true }, segment.standard_text)]) : setReviewed(doc, segment, true));
export const setPersonal = (doc, segment, personal) => amend(doc, segment, { personal });

export function setSpeaker(doc, segment, speaker) {
  insist(speaker in doc.speakers, "There is no such speaker.");
  return amend(doc, segment, { speaker });
}

export function addSpeaker(doc) {
  insist(doc.speakers.length < MAX_SPEAKERS, "A transcript has at most 200 speakers.");
  return { ...doc, speakers: [...doc.speakers, `Speaker ${doc.speakers.length + 1}`] };
}

export const renameSpeaker = (doc, speaker, name) => ({ ...doc, speakers: doc.speakers.with(speaker, printable(name.slice(0, MAX_NAME))) });

export function split(doc, segment, at, caret) {
  insist(segment.start < at && at < segment.end, "Put the playhead inside this segment to split it.");
  return replacing(doc, [segment], divided(segment, [
    { ...segment, end: at, text: part(segment.text, 0, caret) },
    { ...segment, id: freshId(doc), start: at, text: part(segment.text, caret) },
  ]));
}

/** What someone else says meanwhile, such as "yes", is passed over and stays. */
export function merge(doc, segment) {
  const next = doc.segments.slice(doc.segments.indexOf(segment) + 1).find(({ speaker, end }) => speaker === segment.speaker || end > segment.end);
  insist(next, "There is no later segment to merge with.");
  insist(next.speaker === segment.speaker, "These two have different speakers. If one person says both, set the speaker first.");
  insist(next.personal === segment.personal, "Only one of these two is marked as personal, so they stay apart.");
  const text = `${segment.text.trim()} ${next.text.trim()}`.trim();
  const reviewed = segment.reviewed && next.reviewed;
  const line = (segment.standard_text || next.standard_text) && `${inStandardSpelling(segment)} ${inStandardSpelling(next)}`.trim();
  const merged = { ...segment, end: Math.max(segment.end, next.end), text, reviewed };
  return replacing(doc, [segment, next], [withLine(merged, line, segment.standard_stale || next.standard_stale)]);
}

export function remove(doc, segment) {
  insist(!segment.personal, "Deleting this would let its sound be released. Remove the personal mark first.");
  return replacing(doc, [segment], []);
}

/** Without an end, it runs for two seconds, or up to the next segment. */
export function add(doc, { start: from, end: to }, speaker, duration) {
  const start = clamp(from, 0, duration);
  const next = doc.segments.find((each) => each.start > start);
  const end = Math.min(to ?? Math.min(start + NEW_MS, next?.start ?? duration), duration);
  insist(start < end, "There is no room for a segment here.");
  return replacing(doc, [], [{ id: freshId(doc), start, end, speaker, text: "", reviewed: false, personal: false }]);
}

/** A neighbour that shares the boundary moves with it, unless that would uncover personal sound. */
export function moveEdge(doc, segment, edge, to, duration) {
  const facing = edge === "start" ? "end" : "start";
  const joined = doc.segments.filter((each) => each[facing] === segment[edge] && !each.personal);
  const [earlier, later] = edge === "start" ? [joined, [segment]] : [[segment], joined];
  const at = clamp(to, Math.max(0, ...earlier.map(({ start }) => start + 1)), Math.min(duration, ...later.map(({ end }) => end - 1)));
  return replacing(doc, [segment, ...joined], [...earlier.map((each) => ({ ...each, end: at })), ...later.map((each) => ({ ...each, start: at }))]);
}

/** The words from..to, and the span in which they are said, become a personal segment. */
export function markPersonal(doc, segment, from, to, span, duration) {
  const start = clamp(span.start, 0, duration), end = clamp(span.end, 0, duration), id = freshId(doc);
  insist(start < end && overlap(segment, { start, end }), "The span must cover some of this segment.");
  const spills = (each) => each !== segment && each.speaker === segment.speaker && each.text && !each.personal && overlap(each, { start, end });
  insist(!doc.segments.some(spills), "The span runs into another segment, whose words would be released. Merge the two first.");
  const before = { ...segment, id, end: start, text: part(segment.text, 0, from) };
  const after = { ...segment, id: id + 1, start: end, text: part(segment.text, to) };
  const lasts = (each) => each.start < each.end;
  insist([before, after].every((each) => lasts(each) || !each.text), "The span leaves no time for the words outside the selection.");
  const marked = { ...segment, start, end, text: part(segment.text, from, to), personal: true };
  return replacing(doc, [segment], divided(segment, [before, marked, after].filter(lasts)));
}

/** Takes in a segment from another version of the document. */
export function adopt(doc, mine) {
  insist(mine.personal || !doc.segments.some((each) => each.personal && overlap(each, mine)), MARKED_MEANWHILE);
  const theirs = doc.segments.find((each) => each.id === mine.id && overlap(each, mine));
  const speaker = Math.min(mine.speaker, doc.speakers.length - 1);
  return replacing(doc, [theirs], [{ ...mine, speaker, id: theirs?.id ?? freshId(doc) }]);
}

/** Takes another version whole, unless that would lift a personal mark. */
export function adoptAll(doc, mine) {
  const covered = (mark) => mine.segments.some((each) => each.personal && each.start <= mark.start && mark.end <= each.end);
  insist(doc.segments.every((each) => !each.personal || covered(each)), MARKED_MEANWHILE);
  return mine;
}
