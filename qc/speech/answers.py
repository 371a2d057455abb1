"""Judge whether a take answers its question, by the meaning of both. It needs English.

Honest answers need share no word with the question or with each other, so words are not counted.

Evidence of `off_topic`: `reason` ("no_words", "no_answer" or "mostly_elsewhere"), `score` (of the
best passage), `limit` and `share` (of the take that is about something else).
"""

from collections.abc import Sequence

from qc.rules import Finding
from qc.speech.keywords import keywords, words
from qc.speech.languages import in_wrong_script, primary
from qc.speech.relevance import passage_scores, share_elsewhere
from qc.speech.sentence_embeddings import embed

MIN_SCORE = 0.15  # chosen by the relevance benchmark, on questions that it does not score
PASSAGE_WORDS, MAX_ELSEWHERE = 50, 0.8
MIN_WORDS = 20  # A brief answer may only name a dish that the model has never heard of.
MIN_QUESTION_KEYWORDS = 2
OTHERS_COMPARED = 8
# A question with one of these can be answered about anything, and an audiobook is a story too.
OPEN_WORDS = "story tale memory remember experience moment life yourself topic"


def no_answer(
    text: str, question: str, others: Sequence[str], language: str, min_score: float = MIN_SCORE
) -> Finding | None:
    """Flag a take that is no answer. `others` holds one answer from each other speaker."""
    if primary(language) != "en" or in_wrong_script(question, "en"):
        return None
    if not words(text):
        return Finding("off_topic", False, {"reason": "no_words"})
    if not has_subject(question):
        return None
    finding = _judge(text, question, min_score)
    return None if finding and _others_fail_too(question, others, min_score) else finding


def has_subject(question: str) -> bool:
    """Return whether an English question says what its answers will be about."""
    stems = {stem for stem in keywords(question, "en") if stem.isalpha()}
    return len(stems) >= MIN_QUESTION_KEYWORDS and stems.isdisjoint(keywords(OPEN_WORDS, "en"))


def _judge(text: str, question: str, limit: float) -> Finding | None:
    if len(words(text)) < MIN_WORDS or in_wrong_script(text, "en"):
        return None
    scores = passage_scores(text, embed(question), PASSAGE_WORDS)
    best, share = max(scores), share_elsewhere(scores, text, limit)
    if best >= limit and share <= MAX_ELSEWHERE:
        return None
    reason = "no_answer" if best < limit else "mostly_elsewhere"
    evidence = {"reason": reason, "score": round(max(best, 0.0), 4), "limit": limit, "share": share}
    return Finding("off_topic", False, evidence)


def _others_fail_too(question: str, others: Sequence[str], limit: float) -> bool:
    """Return whether so many answers are far from the question that the model is the one at fault.

    That is a quarter of them, and at least two.
    """
    compared = others[:OTHERS_COMPARED]
    return sum(bool(_judge(text, question, limit)) for text in compared) >= 2
