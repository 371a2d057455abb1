// A segment's second line, in standard spelling, and how it follows changes to the first.
// A line that may no longer say the same words is stale until a person has checked it.
import { common } from "./doubts.js";

const wordsOf = (text) => text.match(/\S+/g) ?? [];

/** A segment with no second line has neither field. */
export function withLine({ standard_text, standard_stale, ...segment }, line, isStale = false) {
  return { ...segment, ...(line && { standard_text: line }), ...(line && isStale && { standard_stale: true }) };
}

export const inStandardSpelling = ({ standard_text, text }) => standard_text?.trim() || text.trim();
export const needsChecking = ({ standard_stale, personal }) => Boolean(standard_stale) && !personal;

export function withText(segment, text) {
  const isChanged = wordsOf(text).join(" ") !== wordsOf(segment.text).join(" ");
  return withLine({ ...segment, text }, segment.standard_text, segment.standard_stale || isChanged);
}

/** Shares a segment's second line among the parts that it was cut into, going by the words that both lines have. */
export function divided({ standard_text: line }, parts) {
  if (!line) return parts;
  const said = parts.flatMap((part) => wordsOf(part.text)), words = wordsOf(line);
  const anchors = [[0, 0], ...common(said, words).flatMap(([a, b]) => [[a, b], [a + 1, b + 1]]), [said.length, words.length]];
  function placeOf(count) {
    const next = anchors.findIndex(([a]) => a > count);
    if (next < 0) return words.length;
    const [[a, b], [nextA, nextB]] = anchors.slice(next - 1);
    return b + Math.floor(((count - a) * (nextB - b)) / (nextA - a));
  }
  let count = 0, from = 0;
  return parts.map((part) => {
    count += wordsOf(part.text).length;
    const to = count && placeOf(count), share = words.slice(from, to).join(" ");
    from = to;
    return withLine(part, share, share !== part.text);
  });
}
