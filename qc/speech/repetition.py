"""Flag the same words said over and over, within a take or across a speaker's takes.

Evidence of `repetitive`: `where` ("within" or "earlier"), `phrase` (a sample, in the take's own
words), `share` (of the take that repeats) and `limit`. With "within" there is also `times` (that
the phrase is said), and with "earlier" `earlier_index` (the position in `earlier`).
"""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from qc.rules import Finding
from qc.speech.keywords import folded, keywords, runs, words
from qc.speech.languages import in_wrong_script

MAX_WITHIN, MAX_EARLIER = 0.45, 0.6
MIN_REPEATED = 5  # runs of three words
MIN_REPEATED_ONCE = 20  # anyone may say a sentence twice, but not a whole description
MIN_SHARED_PAIRS = 4
PHRASE_WORDS = 12


def repetitive(text: str, earlier: Sequence[str], language: str) -> Finding | None:
    """Flag a take that repeats itself or `earlier`, the speaker's takes of other stimuli."""
    if in_wrong_script(text, language):
        return None
    return _within(text, language) or _as_earlier(text, earlier, language)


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
