// The rules that every document keeps. The server holds it to the same, in transcripts/documents.py.

export const MAX_SEGMENTS = 20000, MAX_SPEAKERS = 200, MAX_TEXT = 20000, MAX_NAME = 60;

/** An edit that cannot be made, with a sentence that says why. */
export class Refused extends Error {}

export function insist(condition, sentence) {
  if (!condition) throw new Refused(sentence);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const printable = (text) => text.replace(/[\x00-\x1f\x7f-\x9f\ud800-\udfff]/gu, " ");
export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const same = (a, b) => Boolean(b) && Object.keys({ ...a, ...b }).every((field) => a[field] === b[field]);
export const freshId = ({ segments }) => segments.reduce((most, { id }) => Math.max(most, id), -1) + 1;

/** The part of the recording that a stretch lies in. `parts` are the [start, end] that are to be transcribed. */
export const partOf = (parts, { start, end = start + 1 }) => parts.find(([from, to]) => from <= start && end <= to);

/** How much time the stretches cover, counting an overlap once. */
export function lengthOf(stretches) {
  let length = 0, until = 0;
  for (const { start, end } of stretches.toSorted((a, b) => a.start - b.start)) {
    length += Math.max(end - Math.max(start, until), 0);
    until = Math.max(until, end);
  }
  return length;
}

const byPlace = (a, b) => a.start - b.start || a.end - b.end || a.speaker - b.speaker;

export function withSegments(doc, unsorted) {
  const segments = unsorted.toSorted(byPlace);
  insist(segments.length <= MAX_SEGMENTS, "A transcript has at most 20,000 segments.");
  insist(segments.every(({ text, standard_text = "" }) => Math.max(text.length, standard_text.length) <= MAX_TEXT), "A segment has at most 20,000 characters.");
  insist(segments.every((each, n) => !n || byPlace(segments[n - 1], each)), "That speaker already has a segment with these times.");
  return { ...doc, segments };
}

export const replacing = (doc, old, fresh) => withSegments(doc, [...doc.segments.filter((each) => !old.includes(each)), ...fresh]);
