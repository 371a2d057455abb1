"""Measure whether a take is about its picture.

The two overlaps follow SPIRE-SIES. The score compares meanings, needs English captions and an
English take, and uses the model in `qc.speech.sentence_embeddings`, which is fetched on first use.

Evidence of `off_topic`: `reason` ("no_words", "no_shared_words" or "low_score"),
`caption_overlap`, `frequent_overlap`, `score` (or None), `limit` (of the score) and `matched`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex

from qc.rules import Finding
from qc.speech.keywords import keyword, keywords, words
from qc.speech.languages import primary
from qc.speech.sentence_embeddings import embed
from qc.speech.similarity import unit

FREQUENT_WORDS = 5
MIN_CAPTION_KEYWORDS = 5
MIN_OTHER_SPEAKERS = 3
MIN_SCORE = 0.35  # chosen by the relevance benchmark, on pictures that it does not score
PART_WORDS = 12
SENTENCE_END = regex.compile(r"(?<=[.?!])\s+")


@dataclass(frozen=True)
class Topic:
    caption_keywords: list[str]
    frequent_words: list[str]
    captions: list[str]  # those in the take's language
    other_speakers: int


@dataclass(frozen=True)
class Relevance:
    caption_overlap: float  # the share of the take's keywords that are in the captions
    frequent_overlap: float  # and that are among the frequent words
    score: float | None  # 0 to 1; None without English captions
    matched: list[str]  # as they stand in the transcript
    comparable: bool
    has_words: bool = True


def topic(
    captions: Sequence[str],
    others: Mapping[Any, Sequence[str]],
    language: str,
    captions_language: str = "en",
) -> Topic:
    """Describe a picture by its captions and `others`, each other speaker's transcripts of it."""
    usable = list(captions) if primary(captions_language) == primary(language) else []
    spoken = [stems for texts in others.values() if (stems := keywords(" ".join(texts), language))]
    # Ranked by speakers first, so that nobody can push a word in by saying it often.
    speakers = Counter(stem for stems in spoken for stem in set(stems))
    times = Counter(stem for stems in spoken for stem in stems)
    shared = [stem for stem in speakers if speakers[stem] > 1]
    shared.sort(key=lambda stem: (-speakers[stem], -times[stem], stem))
    return Topic(
        caption_keywords=sorted(set(keywords(" ".join(usable), language))),
        frequent_words=shared[:FREQUENT_WORDS],
        captions=usable,
        other_speakers=len(spoken),
    )


def relevance(text: str, topic: Topic, language: str) -> Relevance:
    stems = keywords(text, language)
    known = {*topic.caption_keywords, *topic.frequent_words}
    captioned = len(topic.caption_keywords) >= MIN_CAPTION_KEYWORDS
    agreed = len(topic.frequent_words) == FREQUENT_WORDS

    def overlap(others: list[str]) -> float:
        return round(sum(stem in others for stem in stems) / max(len(stems), 1), 4)

    return Relevance(
        caption_overlap=overlap(topic.caption_keywords),
        frequent_overlap=overlap(topic.frequent_words),
        score=_score(text, topic.captions) if captioned and primary(language) == "en" else None,
        matched=list(dict.fromkeys(w for w in words(text) if keyword(w, language) in known)),
        comparable=captioned or (agreed and topic.other_speakers >= MIN_OTHER_SPEAKERS),
        has_words=bool(words(text)),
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
    else:
        return None
    evidence = {
        "reason": reason,
        "caption_overlap": relevance.caption_overlap,
        "frequent_overlap": relevance.frequent_overlap,
        "score": relevance.score,
        "limit": min_score,
        "matched": relevance.matched,
    }
    return Finding("off_topic", False, evidence)


def _score(text: str, captions: Sequence[str]) -> float:
    """Score the take's best passage, so that wandering elsewhere costs nothing."""
    passages = _passages(text)
    if not passages:
        return 0.0
    centre = unit(np.sum([embed(caption) for caption in captions], axis=0))
    return round(max(0.0, *(float(embed(passage) @ centre) for passage in passages)), 4)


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
