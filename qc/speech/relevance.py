"""Measure whether a take is about its picture.

The two overlaps follow SPIRE-SIES. The score compares meanings, needs English captions and an
English take, and uses the model in `qc.speech.sentence_embeddings`, which is fetched on first use.

The score is that of the best passage, so a long take is also weighed passage by passage.

Evidence of `off_topic`: `reason` ("no_words", "no_shared_words", "low_score" or
"mostly_elsewhere"), `caption_overlap`, `frequent_overlap`, `score` (or None), `limit` (of the
score), `share` (of the take that is about something else) and `matched`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from qc.audio.samples import Floats
from qc.rules import Finding
from qc.speech.keywords import keyword, keywords, words
from qc.speech.languages import in_wrong_script, primary
from qc.speech.sentence_embeddings import embed
from qc.speech.similarity import unit

FREQUENT_WORDS = 5
MIN_CAPTION_KEYWORDS = 5
MIN_OTHER_SPEAKERS = 3
MIN_AGREEING = 0.9  # of the other speakers
DRAFTS_AS_CAPTIONS = 5
# Both are chosen by the relevance benchmark, on pictures that it does not score.
MIN_SCORE, MIN_RELATED = 0.35, 0.25
PART_WORDS, PASSAGE_WORDS = 12, 25
# To the model, an honest memory is as far from the picture as an audiobook is. Only length tells
# them apart, so a take may stray for a minute, and for longer if a sixth of it does not.
STRAY_WORDS, MAX_ELSEWHERE = 150, 0.85
SENTENCE_END = regex.compile(r"(?<=[.?!])\s+")


@dataclass(frozen=True)
class Topic:
    caption_keywords: list[str]
    frequent_words: list[str]
    captions: list[str]  # those in the take's language
    agreed: list[str]  # the other speakers' drafts, if the frequent words can be relied on
    fewest_keywords: int  # in one of those; a briefer take may miss the frequent words by chance


@dataclass(frozen=True)
class Relevance:
    caption_overlap: float  # the share of the take's keywords that are in the captions
    frequent_overlap: float  # and that are among the frequent words
    score: float | None  # 0 to 1; None without English captions
    matched: list[str]  # as they stand in the transcript
    comparable: bool
    has_words: bool = True
    elsewhere: float = 0  # see `share_elsewhere`


def topic(
    captions: Sequence[str],
    others: Mapping[Any, Sequence[str]],
    language: str,
    captions_language: str = "en",
) -> Topic:
    """Describe a picture by its captions and `others`, each other speaker's transcripts of it."""
    usable = list(captions) if primary(captions_language) == primary(language) else []
    drafts = [" ".join(texts) for texts in others.values()]
    spoken = [
        Counter([] if in_wrong_script(text, language) else keywords(text, language))
        for text in drafts
    ]
    frequent, agreed = _frequent_words(spoken)
    return Topic(
        caption_keywords=sorted(set(keywords(" ".join(usable), language))),
        frequent_words=frequent,
        captions=usable,
        agreed=drafts if agreed else [],
        fewest_keywords=min((len(stems) for stems in spoken if stems), default=0),
    )


def relevance(text: str, topic: Topic, language: str) -> Relevance:
    stems = keywords(text, language)
    known = {*topic.caption_keywords, *topic.frequent_words}
    captioned = len(topic.caption_keywords) >= MIN_CAPTION_KEYWORDS
    described = topic.captions if captioned else topic.agreed[:DRAFTS_AS_CAPTIONS]
    too_brief = not captioned and bool(words(text)) and len(set(stems)) < topic.fewest_keywords
    comparable = bool(described) and not too_brief and not in_wrong_script(text, language)
    score, elsewhere = None, 0.0
    if comparable and primary(language) == "en":
        centre = unit(np.sum([embed(each) for each in described], axis=0))
        score = _score(text, centre) if captioned else None
        elsewhere = share_elsewhere(passage_scores(text, centre, PASSAGE_WORDS), text, MIN_RELATED)

    def overlap(others: list[str]) -> float:
        return round(sum(stem in others for stem in stems) / max(len(stems), 1), 4)

    return Relevance(
        caption_overlap=overlap(topic.caption_keywords),
        frequent_overlap=overlap(topic.frequent_words),
        score=score,
        matched=list(dict.fromkeys(w for w in words(text) if keyword(w, language) in known)),
        comparable=comparable,
        has_words=bool(words(text)),
        elsewhere=elsewhere,
    )


def off_topic(relevance: Relevance, min_score: float = MIN_SCORE) -> Finding | None:
    if not relevance.comparable:
        return None
    if not relevance.has_words:
        reason = "no_words"
    elif not (relevance.caption_overlap or relevance.frequent_overlap):
        reason = "no_shared_words"
    elif relevance.score is not None and relevance.score < min_score:
        reason = "low_score"
    elif relevance.elsewhere > MAX_ELSEWHERE:
        reason = "mostly_elsewhere"
    else:
        return None
    evidence = {
        "reason": reason,
        "caption_overlap": relevance.caption_overlap,
        "frequent_overlap": relevance.frequent_overlap,
        "score": relevance.score,
        "limit": min_score,
        "share": relevance.elsewhere,
        "matched": relevance.matched,
    }
    return Finding("off_topic", False, evidence)


def passage_scores(text: str, subject: Floats, length: int) -> list[float]:
    """Cut a text into equal passages of about `length` words, and score each against a subject."""
    said = text.split()
    count = max(1, round(len(said) / length))
    cuts = [len(said) * number // count for number in range(count + 1)]
    return [float(embed(" ".join(said[start:end])) @ subject) for start, end in pairwise(cuts)]


def share_elsewhere(scores: Sequence[float], text: str, limit: float) -> float:
    """Return the share of a text's passages that score under `limit`, or 0 if they are brief."""
    share = sum(score < limit for score in scores) / len(scores)
    return round(share, 2) if share * len(text.split()) >= STRAY_WORDS else 0.0


def _frequent_words(spoken: Sequence[Counter[str]]) -> tuple[list[str], bool]:
    """Return the words that most speakers use, and whether using none of them means anything.

    It does if nearly every speaker uses two of the words that the rest would make frequent. Poor
    drafts fail that test, whatever their language.
    """
    speakers = Counter(stem for stems in spoken for stem in stems)
    times = Counter(stem for stems in spoken for stem in stems.elements())
    shared = [stem for stem in speakers if speakers[stem] > 1]

    def without(own: Counter[str]) -> list[str]:
        # Ranked by speakers first, so that nobody can push a word in by saying it often.
        ranked = sorted(
            ((stem in own) - speakers[stem], own[stem] - times[stem], stem) for stem in shared
        )
        return [stem for rank, _, stem in ranked[:FREQUENT_WORDS] if -rank > 1]

    frequent = without(Counter())
    if len(frequent) < FREQUENT_WORDS or len(spoken) < MIN_OTHER_SPEAKERS:
        return frequent, False
    agreeing = sum(len(own.keys() & without(own)) > 1 for own in spoken)
    return frequent, agreeing >= MIN_AGREEING * len(spoken)


def _score(text: str, centre: Floats) -> float:
    """Score the take's best passage, so that a little wandering costs nothing."""
    return round(max([0.0, *(float(embed(passage) @ centre) for passage in _passages(text))]), 4)


def _passages(text: str) -> list[str]:
    """Return the whole text, each sentence, and parts of long ones: Whisper may not punctuate."""
    sentences = SENTENCE_END.split(text)
    step = PART_WORDS // 2
    parts = [
        " ".join(sentence[at : at + PART_WORDS])
        for sentence in map(str.split, sentences)
        if len(sentence) > 2 * PART_WORDS
        for at in range(0, len(sentence) - step, step)
    ]
    return [passage for passage in {text, *sentences, *parts} if keywords(passage, "en")]
