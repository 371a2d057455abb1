// Makes seeded random edits with the editor's own modules, and prints each document that results.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const load = (name) => import(pathToFileURL(`${process.argv[2]}/${name}.js`));
const [edits, draft, { History }, { Refused }] = await Promise.all(["edits", "draft", "history", "segments"].map(load));

let state = 8;
const below = (n) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * n);
const one = (list) => list[below(list.length)];
const words = () => Array.from({ length: below(5) }, () => one(["a", "dog", "ছেলে", "لڑکا", "😀", "x\ny", " "])).join(" ");
const frozen = (doc) => Object.freeze({ speakers: Object.freeze(doc.speakers), segments: Object.freeze(doc.segments.map(Object.freeze)) });
const secrets = (doc) => doc.segments.filter(({ personal }) => personal);
const letters = (doc, field = "text") => doc.segments.flatMap((each) => (each[field] ?? "").replace(/\s/g, "").split("")).sort();
const checkedPairs = (doc) => doc.segments.filter((each) => each.standard_text && !each.standard_stale && each.standard_text !== each.text)
  .map(({ text, standard_text }) => `${text}|${standard_text}`);

for (let round = 0; round < 120; round++) {
  // In a few milliseconds, times collide all the time.
  const duration = one([4, 12, 60000]), step = duration / 4;
  const time = () => below(duration * 1.5) - duration / 4;
  const segments = [0, 1, 2, 3].map((id) => ({ id, start: id * step, end: (id + 1) * step, speaker: id % 2, text: `draft${id} word${id}`, reviewed: false, personal: false }));
  if (round % 2) for (const each of segments.slice(1)) each.standard_text = `Draft${each.id} the word${each.id}`;
  const machine = frozen({ speakers: ["One", "Two"], segments });
  const caret = (segment) => below(segment.text.length + 1);
  const range = (segment) => [caret(segment), caret(segment)].sort((a, b) => a - b);
  const onSegment = {
    setText: () => one([[words()], [words().trim(), "standard_text"]]), confirm: () => [], insertTag: (s) => ["noise", ...range(s)], setReviewed: () => [!below(2)], setPersonal: () => [!below(2)],
    setSpeaker: () => [below(4)], split: (s) => [time(), caret(s)], merge: () => [], remove: () => [],
    moveEdge: () => [one(["start", "end"]), time(), duration], markPersonal: (s) => [...range(s), one([{ start: time(), end: time() }, { start: s.start + 1, end: s.end - 1 }]), duration],
  };
  const onDocument = {
    add: () => [{ start: time(), end: one([undefined, time()]) }, below(2), duration], addSpeaker: () => [], renameSpeaker: () => [below(2), words()],
    adopt: () => [one(one(seen).segments) ?? segments[0]], restoreText: () => [machine], restoreTurns: () => [machine],
  };
  const history = new History(machine), seen = [machine], texts = [JSON.stringify(machine)], known = new Set(checkedPairs(machine));
  for (let n = 0; n < 60; n++) {
    const before = history.doc, segment = one(before.segments), name = one(Object.keys({ ...(segment && onSegment), ...onDocument }));
    let doc;
    try {
      doc = (edits[name] ?? draft[name])(before, ...(name in onSegment ? [segment, ...onSegment[name](segment)] : onDocument[name]()));
    } catch (error) {
      if (error instanceof Refused) continue;
      throw error;
    }
    if (doc === before) continue;
    if (name in draft) assert.deepEqual(secrets(doc), secrets(before));
    if (["merge", "moveEdge", "restoreTurns"].includes(name)) assert.deepEqual(letters(doc), letters(before));
    if (["split", "markPersonal"].includes(name) && segment.text.trim()) assert.deepEqual(letters(doc, "standard_text"), letters(before, "standard_text"));
    // No second line passes for checked under words that it was not written for.
    if (!["setText", "insertTag", "confirm", "merge"].includes(name)) assert.deepEqual(checkedPairs(doc).filter((pair) => !known.has(pair)), []);
    for (const pair of checkedPairs(doc)) known.add(pair);
    history.push(frozen(doc));
    seen.push(history.doc);
    texts.push(JSON.stringify(doc));
    console.log(JSON.stringify({ name, duration, doc }));
  }
  for (const text of texts.toReversed().slice(1)) assert.equal(JSON.stringify(history.undo().doc), text);
  assert.equal(history.undo(), null);
  for (const text of texts.slice(1)) assert.equal(JSON.stringify(history.redo().doc), text);
}
