"""same_words on scripts that two people read, and on honest speech about one stimulus."""

import time
from itertools import combinations

from qc.speech.same_words import recited, same_words, same_words_among
from tests.benchmarks import texts
from tests.benchmarks.spoken_captions import captions_by_picture
from tests.benchmarks.whole_takes import count, percent

OPENING = "Okay, so in this picture I can see"


def against(later, earlier):
    return same_words(later, {"earlier": earlier}, "en")


def report(targets):
    # Five people wrote each picture's captions, and two or three captions make a take.
    pictures, honest = captions_by_picture(), []
    for captions in pictures:
        for own in combinations(captions, 2):
            rest = [caption for caption in captions if caption not in own]
            take, earlier = (f"{OPENING} {' '.join(each)}" for each in (own, rest))
            honest += [against(take, earlier) or recited(take, rest, "en")]
    targets.expect(
        percent(honest) <= 1, f"same_words, one picture's captions: {count(honest)} (1%)"
    )

    readers = texts.index("spoken-captions")
    read = {}
    for row, draft in zip(readers, texts.drafts_of("spoken-captions", readers, "en"), strict=True):
        read.setdefault(row["image"], []).append((row["text"], draft))
    found = [
        recited(" ".join(draft for _, draft in each), [text for text, _ in each], "en")
        for each in read.values()
    ]
    targets.expect(percent(found) >= 90, f"five captions read aloud: {count(found)} (90%)")

    learners = texts.index("learners")[::14]
    heard = texts.drafts_of("learners", learners, "en")
    found = [against(draft, row["text"]) for row, draft in zip(learners, heard, strict=True)]
    print(f"       a learner's draft against the script that they read: {count(found)}")

    every = [(caption, number, "en") for number, each in enumerate(pictures) for caption in each]
    for size in (250, 1000):
        started = time.process_time()
        list(same_words_among([(f"{OPENING} {text}", *rest) for text, *rest in every[:size]]))
        print(f"       {size} files: {(time.process_time() - started) / size * 1000:.2f} ms each")
