"""Compare the draft of a take with the sentence that was to be read aloud."""

from rapidfuzz.distance import Levenshtein

from qc.rules import Finding
from qc.scoring.normalisation import normalise

FLAG = "misread"
MIN_AGREEMENT = 0.4
AGREEING_SHARE = 0.75  # Of all readings, for their recogniser to be believed.


def agreement(draft: str, sentence: str) -> float:
    """Return the share of letters that need no edit, of whichever text is longer.

    Letters, since a recogniser that is weak in a language spells by ear and parts words anywhere.
    """
    said, written = ("".join(normalise(text).split()) for text in (draft, sentence))
    return Levenshtein.normalized_similarity(said, written)


def misread(agreed: float) -> Finding | None:
    if agreed >= MIN_AGREEMENT:
        return None
    return Finding(FLAG, False, {"share": round(agreed, 2), "limit": MIN_AGREEMENT})
