// Brings back the machine's words on a person's turns, or its turns under a person's words.
import { freshId, overlap, printable, withSegments } from "./segments.js";
import { inStandardSpelling, withLine, withText } from "./standard.js";

const meets = (segment, others) => others.some((other) => overlap(segment, other));

/** Nobody knows which of a draft's words are the personal ones, so all that they could reach stays. */
function guarded(doc, machine) {
  const personal = doc.segments.filter((each) => each.personal);
  const tainted = machine.segments.filter((each) => meets(each, personal));
  return { tainted, kept: doc.segments.filter((each) => each.personal || meets(each, tainted)) };
}

/** Words have no times of their own, so they are taken as evenly spread over their segment. */
function pour(sources, targets) {
  const poured = new Map(targets.map((target) => [target, []])), homeless = [];
  for (const source of sources) {
    const near = targets.filter((target) => overlap(source, target));
    const twins = near.filter(({ start, end }) => start === source.start && end === source.end);
    const twin = twins.find(({ id }) => id === source.id) ?? twins[0];
    const words = printable(source.text).match(/\S+/g) ?? [];
    if (!near.length) homeless.push(source);
    else words.forEach((word, n) => {
      const at = source.start + ((n + 0.5) / words.length) * (source.end - source.start);
      const distance = ({ start, end }) => Math.max(start - at, at - end);
      poured.get(twin ?? near.reduce((a, b) => (distance(b) < distance(a) ? b : a))).push(word);
    });
  }
  return { textOf: (target) => poured.get(target).join(" "), homeless };
}

/** Gives a function that puts the sources' second lines on a target, once it has its new words. Without any, it is as it was. */
function pourLines(sources, targets) {
  const lined = sources.filter((each) => each.standard_text);
  const lineOf = lined.length && pour(sources.map((each) => ({ ...each, text: inStandardSpelling(each) })), targets).textOf;
  return (target, worded) => {
    if (!meets(target, lined)) return worded;
    const line = lineOf(target);
    return withLine(worded, line, !lined.some((each) => each.text === worded.text && each.standard_text === line && !each.standard_stale));
  };
}

export function restoreText(doc, machine) {
  const { tainted, kept } = guarded(doc, machine), id = freshId(doc);
  const sources = machine.segments.filter((each) => !tainted.includes(each));
  const { textOf, homeless } = pour(sources, doc.segments), lined = pourLines(sources, doc.segments);
  const restored = (each) => (kept.includes(each) || each.text === textOf(each) ? each : lined(each, { ...withText(each, textOf(each)), reviewed: false }));
  return withSegments(doc, [...doc.segments.map(restored), ...homeless.map((each, n) => ({ ...each, text: printable(each.text), id: id + n }))]);
}

export function restoreTurns(doc, machine) {
  const { kept } = guarded(doc, machine), id = freshId(doc);
  const turns = machine.segments.filter((each) => !meets(each, kept));
  const free = doc.segments.filter((each) => !kept.includes(each));
  const { textOf, homeless } = pour(free, turns), lined = pourLines(free, turns);
  const restored = turns.map((turn, n) => {
    const unchanged = free.find(({ start, end, speaker, text }) => start === turn.start && end === turn.end && speaker === turn.speaker && text === textOf(turn));
    return unchanged ?? lined(turn, withLine({ ...turn, id: id + n, text: textOf(turn) }, ""));
  });
  const speakers = [...doc.speakers, ...machine.speakers.slice(doc.speakers.length)];
  return withSegments({ speakers }, [...kept, ...homeless, ...restored]);
}
