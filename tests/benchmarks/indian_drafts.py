"""Notes on honest speech in Indian languages, from the default Whisper's own drafts.

Hardly two Vaani clips are of one picture. So other clips stand in for a picture's other speakers,
as when drafts are too poor to agree on anything. The right result is no note.
"""

import random

from qc.speech.relevance import off_topic, relevance, topic
from qc.speech.repetition import repetitive
from qc.speech.same_words import same_words_among
from tests.benchmarks import texts
from tests.benchmarks.whole_takes import count, percent

DRAWS = 10


def samples():
    rows = texts.index("vaani")[::2]
    yield "hi", texts.drafts_of("vaani", rows, "hi")
    for language in ("ta", "pa", "or", "as"):
        rows = [row for row in texts.index("indic") if row["language"] == language][:6]
        yield language, texts.drafts_of("indic", rows, language)
    yield "ml", texts.drafts_of("malayalam", texts.index("malayalam")[::300], "ml")


def among_strangers(drafts, language, others, joined=1, own=1):
    """Judge takes of `own` drafts among other speakers, whose takes are `joined` drafts each."""
    chance, found = random.Random(0), []
    for _ in range(DRAWS * len(drafts)):
        drawn = chance.sample(drafts, own + others * joined)
        about = topic([], {n: drawn[own + n :: others] for n in range(others)}, language)
        found.append(off_topic(relevance(" ".join(drawn[:own]), about, language)))
    return found


def report(targets):
    for language, drafts in samples():
        found = {
            f"off_topic among {others}": among_strangers(drafts, language, others)
            for others in (3, 5, 10, 30)
            if others < len(drafts)
        }
        if len(drafts) > 30:
            found["among 5 who say more"] = among_strangers(drafts, language, 5, joined=3)
            found["long takes among 5"] = among_strangers(drafts, language, 5, joined=3, own=3)
        found["repetitive"] = [repetitive(text, [], language) for text in drafts]
        takes = [(text, place, language) for place, text in enumerate(drafts)]
        found["same_words"] = list(same_words_among(takes))
        figures = ", ".join(f"{name} {count(each)}" for name, each in found.items())
        targets.expect(max(map(percent, found.values())) <= 5, f"{language}: {figures} (5%)")
