// Finds which of a segment's words are still ones that the recogniser doubted.
// Words are whole runs between spaces, so a mark never cuts a conjunct or parts a vowel sign from its letter.
import { overlap } from "./segments.js";

/** Gives a function from a segment to the [from, to] of each doubtful word in its text. */
export function doubtsOf({ document: { segments }, doubtful = {} }) {
  const drafted = (Object.keys(doubtful).length ? segments : []).map(({ id, start, end, text }) => ({
    start, end, words: text.split(" ").map((word, n) => ({ word, isDoubtful: doubtful[id]?.includes(n) })),
  }));
  return (segment) => {
    const theirs = drafted.filter((each) => overlap(each, segment)).flatMap(({ words }) => words);
    if (segment.personal || !theirs.some(({ isDoubtful }) => isDoubtful)) return [];
    const mine = [...segment.text.matchAll(/\S+/g)];
    return common(mine.map(([word]) => word), theirs.map(({ word }) => word))
      .filter(([, b]) => theirs[b].isDoubtful)
      .map(([a]) => [mine[a].index, mine[a].index + mine[a][0].length]);
  };
}

/** The places in each list of their longest common subsequence. */
export function common(as, bs) {
  const longest = Array.from({ length: as.length + 1 }, () => new Uint16Array(bs.length + 1)), pairs = [];
  for (let a = as.length - 1; a >= 0; a--) {
    for (let b = bs.length - 1; b >= 0; b--) {
      longest[a][b] = as[a] === bs[b] ? longest[a + 1][b + 1] + 1 : Math.max(longest[a + 1][b], longest[a][b + 1]);
    }
  }
  for (let a = 0, b = 0; a < as.length && b < bs.length;) {
    if (as[a] === bs[b]) pairs.push([a++, b++]);
    else if (longest[a + 1][b] >= longest[a][b + 1]) a++;
    else b++;
  }
  return pairs;
}
