"""Flag the same words said over and over, within a take or across a speaker's takes.

Evidence of `repetitive`: `where` ("within" or "earlier"), `phrase` (a sample, in the take's own
words), `share` (of the take that repeats) and `limit`. With "within" there is also `times` (that
the phrase is said), and with "earlier" `earlier_index` (the position in `earlier`).
"""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

import regex

from qc.rules import Finding
from qc.speech.keywords import folded, keywords, runs, words
from qc.speech.languages import in_wrong_script, scripts_of

MAX_WITHIN, MAX_EARLIER = 0.45, 0.6
MIN_REPEATED = 5  # runs of three words
MIN_REPEATED_ONCE = 20  # anyone may say a sentence twice, but not a whole description
MIN_SHARED_PAIRS = 4
PHRASE_WORDS = 12
MIN_ALIKE, MIN_PIECES = 0.6, 3  # a frame such as "in this picture" alone can reach 0.4
LETTER = regex.compile(r"\p{L}")


def repetitive(
    text: str, earlier: Sequence[str], language: str, pieces: Sequence[str] = ()
) -> Finding | None:
    """Flag a take that repeats itself or `earlier`, the speaker's takes of other stimuli.

    `pieces` is the same text, in the parts that were transcribed one by one.
    """
    if in_wrong_script(text, language):
        return None
    return (
        _within(text, language)
        or _piece_after_piece(pieces, language)
        or _as_earlier(text, earlier, language)
    )


def _within(text: str, language: str) -> Finding | None:
    said = words(text)
    triples = runs([folded(word) for word in said], 3)
    counts = Counter(triples)
    repeated = len(triples) - len(counts)
    if repeated < MIN_REPEATED:
        return None
    commonest, times = counts.most_common(1)[0]
    share = repeated / len(triples)
    if share < MAX_WITHIN or (times < 3 and repeated < MIN_REPEATED_ONCE):
        return None
    # "I can see a dog, I can see a tree" repeats its frame but keeps naming new things.
    stems = keywords(text, language)
    if len(set(stems)) > (1 - MAX_WITHIN) * len(stems):
        return None
    first = triples.index(commonest)
    phrase = said[first : triples.index(commonest, first + 1)][:PHRASE_WORDS]
    return _finding("within", phrase, share, MAX_WITHIN, times=times)


def _piece_after_piece(pieces: Sequence[str], language: str) -> Finding | None:
    """Compare pieces by their letters: in an Indian script, each may spell a sentence anew."""
    if len(pieces) < MIN_PIECES or not set(scripts_of(language)) - {"Latn"}:
        return None
    again = [one for one, after in pairwise(pieces) if likeness(one, after) >= MIN_ALIKE]
    share = len(again) / len(pieces)
    if share < MAX_WITHIN:
        return None
    phrase = words(again[0])[:PHRASE_WORDS]
    return _finding("within", phrase, share, MAX_WITHIN, times=len(again) + 1)


def likeness(one: str, other: str) -> float:
    """Return the share of two texts' runs of three letters that both have, ignoring vowel signs."""
    first, second = (set(runs(LETTER.findall(text), 3)) for text in (one, other))
    return 2 * len(first & second) / max(1, len(first) + len(second))


def _as_earlier(text: str, earlier: Sequence[str], language: str) -> Finding | None:
    """Compare takes by pairs of keywords, of which a formulaic opening has few or none."""
    pairs = set(runs(keywords(text, language), 2))
    said = words(text)
    plain = [folded(word) for word in said]

    def share(other: str) -> float:
        if len(plain) > 3 and plain == [folded(word) for word in words(other)]:
            return 1.0
        shared = pairs.intersection(runs(keywords(other, language), 2))
        return len(shared) / len(pairs) if len(shared) >= MIN_SHARED_PAIRS else 0.0

    shares = [share(other) for other in earlier]
    if max(shares, default=0) < MAX_EARLIER:
        return None
    index = shares.index(max(shares))
    before = [folded(word) for word in words(earlier[index])]
    match = SequenceMatcher(None, plain, before, autojunk=False).find_longest_match()
    phrase = said[match.a : match.a + match.size][:PHRASE_WORDS]
    return _finding("earlier", phrase, shares[index], MAX_EARLIER, earlier_index=index)


def _finding(where: str, phrase: list[str], share: float, limit: float, **more: int) -> Finding:
    evidence = {"where": where, "phrase": " ".join(phrase), "share": round(share, 2)}
    return Finding("repetitive", False, {**evidence, "limit": limit, **more})
