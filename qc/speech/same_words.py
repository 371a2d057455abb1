"""Note a take whose words are not its speaker's own: another speaker's, or the picture's captions.

Evidence of `same_words`: `share` (of the take's words), `phrase` (a sample, from the take itself,
so that nothing of the earlier take outlives it) and either `of` (the earlier take) or `reason`
("captions").
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

from qc.rules import Finding
from qc.speech.keywords import folded, keywords, runs, words
from qc.speech.languages import in_wrong_script
from qc.speech.repetition import PHRASE_WORDS

RUN_WORDS = 4
MIN_SHARE = 0.5
# Descriptions of one picture share short phrases, and "in this picture I can see" has no keywords.
MIN_STRETCH, MIN_KEYWORDS = 8, 10
TAKES_PER_RUN = 3

Run = tuple[str, ...]


def same_words(
    text: str, earlier: Mapping[str, str], language: str, question: str = ""
) -> Finding | None:
    """Flag a take that mostly repeats one of `earlier`, other speakers' texts by their names.

    Anyone may read the question aloud, so its words are nobody's.
    """
    own = _runs_of(text) - _runs_of(question)
    shared = {name: own & _runs_of(other) for name, other in earlier.items()}
    name = max(shared, key=lambda name: len(shared[name]), default=None)
    return None if name is None else _finding(text, shared[name], language, of=name)


def recited(text: str, captions: Sequence[str], language: str) -> Finding | None:
    """Flag a take that is mostly its picture's captions, which no speaker is shown."""
    written = frozenset().union(*map(_runs_of, captions))
    return _finding(text, written, language, reason="captions")


def same_words_among(takes: Sequence[tuple[str, Hashable, str]]) -> Iterator[Finding | None]:
    """Yield a finding or None for each (text, speaker, language), against those before it.

    `of` is a position in `takes`. A take whose speaker is None is compared with nothing.
    """
    said_in: dict[Run, list[int]] = defaultdict(list)
    for place, (text, speaker, language) in enumerate(takes):
        earlier: set[int] = set()
        for run in _runs_of(text) if speaker is not None else ():
            earlier.update(other for other in said_in[run] if takes[other][1] != speaker)
            if len(said_in[run]) < TAKES_PER_RUN:  # Or a stock phrase would pair every two takes.
                said_in[run].append(place)
        yield same_words(text, {str(other): takes[other][0] for other in sorted(earlier)}, language)


def _finding(text: str, shared: frozenset[Run], language: str, **source: str) -> Finding | None:
    if not shared or in_wrong_script(text, language):
        return None
    said = words(text)
    starts = [at for at, run in enumerate(runs([*map(folded, said)], RUN_WORDS)) if run in shared]
    covered = {at + step for at in starts for step in range(RUN_WORDS)}
    stretches = [
        [said[at] for at in places]
        for inside, places in groupby(range(len(said)), covered.__contains__)
        if inside
    ]
    share, longest = len(covered) / len(said), max(stretches, key=len, default=[])
    stems = {stem for stretch in stretches for stem in keywords(" ".join(stretch), language)}
    if share < MIN_SHARE or len(longest) < MIN_STRETCH or len(stems) < MIN_KEYWORDS:
        return None
    phrase = " ".join(longest[:PHRASE_WORDS])
    return Finding("same_words", False, {"share": round(share, 2), "phrase": phrase, **source})


@lru_cache(maxsize=1024)  # the latest takes are compared with each new one
def _runs_of(text: str) -> frozenset[Run]:
    return frozenset(runs([*map(folded, words(text))], RUN_WORDS))
