"""off_topic on held-out captions, spoken by Piper and transcribed by whisper-base.

Each description is judged against its own picture's other captions, and against every other
picture in its half. The first 100 pictures choose the limit; the last 100 are scored.
Whole takes, answers, the same words and Indian languages follow, each from its own module.
"""

import csv
import math
from itertools import cycle

import numpy as np

from qc.speech.relevance import MIN_SCORE, off_topic, relevance, topic
from qc.speech.repetition import repetitive
from qc.speech.transcription import transcribe
from tests.benchmarks import indian_drafts, same_words_accuracy, whole_takes
from tests.benchmarks.spoken_captions import VOICES, captions_by_picture, spoken
from tests.benchmarks.targets import Targets
from tests.support.needs import SHARED

ROUNDS = 3
OPENING = "Okay, so in this picture I can see"


def judged(rounds, pictures, retold=list):
    """Each text beside its own picture, and each beside every other."""
    right, wrong = [], []
    for texts, topics in rounds:
        for own, text in enumerate(retold(texts[pictures])):
            for number, about in enumerate(topics[pictures]):
                (right if number == own else wrong).append(relevance(text, about, "en"))
    return right, wrong


def holding_out(pictures, turn):
    """One caption of each picture as Whisper heard it, and the topic that the rest make."""
    rest = [list(captions) for captions in pictures]
    held_out = [captions.pop((number + turn) % 5) for number, captions in enumerate(rest)]
    clips = [spoken(text, voice) for text, voice in zip(held_out, cycle(VOICES), strict=False)]
    texts = [said.text for said in transcribe(clips, "openai/whisper-base", "en")]
    return texts, [topic(captions, {}, "en") for captions in rest]


def noted(results, min_score):
    return 100 * np.mean([bool(off_topic(result, min_score)) for result in results])


def chosen_limit(right, wrong):
    """In steps of 0.05, the one that leaves most room to the nearer of the two targets."""

    def room_used(limit):
        return max((100 - noted(wrong, limit)) / 10, noted(right, limit) / 5)

    return min((step / 20 for step in range(13)), key=room_used)


def report(title, right, wrong):
    print(f"{title} ({len(right)} right, {len(wrong)} wrong):")
    for rule, limit in (("the paper's rule", -math.inf), ("Batao", MIN_SCORE)):
        print(f"  {rule}: {noted(wrong, limit):.1f}% of wrong, {noted(right, limit):.1f}% of right")


def wandering(texts):
    """As text only: an opening, the description, and three unrelated LibriSpeech sentences."""
    with (SHARED / "speech/index.tsv").open() as index:
        rows = csv.DictReader(index, delimiter="\t")
        asides = cycle([row["transcript"] + "." for row in rows if row["transcript"]])
    return [
        f"{next(asides)} {OPENING} {text.rstrip('.')}. {next(asides)} {next(asides)}"
        for text in texts
    ]


def main():
    targets = Targets()
    pictures = captions_by_picture()
    rounds = [holding_out(pictures, turn) for turn in range(ROUNDS)]
    choosing, scored = slice(100), slice(100, None)

    limit = chosen_limit(*judged(rounds, choosing))
    targets.expect(limit == MIN_SCORE, f"the first half chooses {limit}; Batao uses {MIN_SCORE}")
    right, wrong = judged(rounds, scored)
    report("One spoken caption", right, wrong)
    report("Among unrelated sentences", *judged(rounds, scored, wandering))
    caught, blamed = noted(wrong, MIN_SCORE), noted(right, MIN_SCORE)
    targets.expect(caught >= 90, f"wrong pictures noted: {caught:.1f}% (at least 90%)")
    targets.expect(blamed <= 5, f"right pictures noted: {blamed:.1f}% (at most 5%)")

    takes = [" ".join(f"{OPENING} {caption}" for caption in captions) for captions in pictures]
    formulaic = sum(bool(repetitive(take, takes[:n], "en")) for n, take in enumerate(takes))
    print(f"Five captions that each have the same opening: {formulaic} of {len(takes)} repetitive")

    whole_takes.descriptions(targets)
    whole_takes.answers(targets)
    same_words_accuracy.report(targets)
    indian_drafts.report(targets)
    targets.finish()


if __name__ == "__main__":
    main()
