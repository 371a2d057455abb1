"""off_topic on long descriptions and on answers to questions, as text.

The honest takes are model-written. Alternate pictures and questions choose each limit, and the
others are scored.
"""

import random
from unittest import mock

import numpy as np

from qc.speech import answers as answer_rules
from qc.speech import relevance as picture_rules
from qc.speech.answers import has_subject, no_answer
from qc.speech.keywords import words as words_of
from qc.speech.relevance import off_topic, relevance, topic
from tests.benchmarks import texts
from tests.benchmarks.spoken_captions import captions_by_picture

WORDS_A_MINUTE = 150
LIMITS = [step / 20 for step in range(1, 9)]
# A word of a starter question, and the starter picture on a like subject.
LIKE_SUBJECTS = {
    "rain": "monsoon", "children": "cricket", "journey": "platform", "vegetables": "market",
    "mountains": "mountains", "seed": "farm", "guests": "kitchen",
}  # fmt: skip


def stretch(words, length, chance):
    """So many words in a row from a random place, going round if they run out."""
    start = chance.randrange(len(words))
    return " ".join(words[(start + at) % len(words)] for at in range(length))


def percent(findings):
    return 100 * np.mean([bool(finding) for finding in findings])


def count(findings):
    return f"{sum(map(bool, findings))} of {len(findings)}"


def chosen(noted_at):
    """The limit that catches most, when one honest take noted weighs as much as five missed."""

    def cost(limit):
        honest, cheats = noted_at(limit)
        return 5 * percent(honest) - percent(cheats)

    return min(LIMITS, key=cost)


def judged(cases):
    return [off_topic(relevance(text, topic(about, {}, "en"), "en")) for about, text in cases]


def wandering(pictures):
    """Each description, and both of a picture as one long take."""
    return [(about, text) for about, own in pictures for text in (*own, " ".join(own))]


def padded(pictures, words, minutes):
    """One of the picture's captions, held out, and then other speech."""
    chance = random.Random(0)
    return [
        (rest, f"{first} {stretch(words, minutes * WORDS_A_MINUTE, chance)}")
        for first, *rest in pictures
    ]


def descriptions(targets):
    honest, real, other = texts.described_pictures(), captions_by_picture(), texts.other_speech()
    cheats = [case for words in other.values() for case in padded(real[:10], words, 2)]

    def noted_at(limit):
        with mock.patch.object(picture_rules, "MIN_RELATED", limit):
            return judged(wandering(honest[::2])), judged(cheats)

    limit, used = chosen(noted_at), picture_rules.MIN_RELATED
    targets.expect(limit == used, f"a related passage: {limit} is chosen; Batao uses {used}")
    blamed = judged(wandering(honest[1::2]))
    reasons = [finding.evidence["reason"] for finding in blamed if finding]
    targets.expect(
        percent(blamed) <= 10, f"wandering descriptions noted: {count(blamed)} {reasons} (10%)"
    )
    for minutes in (1, 2, 5):
        found = {kind: judged(padded(real[100:125], each, minutes)) for kind, each in other.items()}
        caught = percent([finding for each in found.values() for finding in each])
        figure = f"one caption, then {minutes} min of other speech, noted: {caught:.0f}%"
        if minutes == 1:
            print(f"       {figure}")
        else:
            targets.expect(caught >= 90, f"{figure} (at least 90%)")
        print("         " + ", ".join(f"{kind} {count(each)}" for kind, each in found.items()))


def syllables(chance):
    return [
        "".join(chance.choice("bdgklmnprst") + chance.choice("aeiou") for _ in range(length))
        for length in chance.choices((1, 2), k=1000)
    ]


def answered(cases, limit=answer_rules.MIN_SCORE):
    return [no_answer(text, question, [], "en", limit) for question, text in cases]


def unanswered(questions, words, length):
    chance = random.Random(0)
    return [(question, stretch(words, length, chance)) for question, _ in questions * 3]


def answers(targets):
    questions = texts.answered_questions()
    other = texts.other_speech() | {"nonsense syllables": syllables(random.Random(0))}
    choosing, scored = questions[::2], questions[1::2]

    def honest(some):
        return [(question, text) for question, own in some for text in own]

    cheats = [case for words in other.values() for case in unanswered(choosing, words, 75)]
    limit = chosen(lambda limit: (answered(honest(choosing), limit), answered(cheats, limit)))
    used = answer_rules.MIN_SCORE
    targets.expect(limit == used, f"an answer: {limit} is chosen; Batao uses {used}")
    blamed = answered(honest(scored))
    targets.expect(percent(blamed) <= 10, f"honest answers noted: {count(blamed)} (at most 10%)")
    brief = [(question, " ".join(text.split()[:25])) for question, text in honest(scored)]
    print(f"       cut to their first 25 words: {count(answered(brief))}")
    rambling = [
        (question, " ".join([text, *texts.WRITTEN["descriptions"][picture]]))
        for word, picture in LIKE_SUBJECTS.items()
        for question, text in honest(questions)
        if word in words_of(question)
    ]
    print(f"       then two wandering descriptions on a like subject: {count(answered(rambling))}")
    unbounded = answered(honest(texts.WRITTEN["open_questions"].items()))
    print(f"       answers to open questions: {count(unbounded)}")

    with_subject = [each for each in scored if has_subject(each[0])]
    print(f"       {len(with_subject)} of the {len(scored)} scored questions are judged; of those:")
    for length in (75, 300):
        found = {k: answered(unanswered(with_subject, each, length)) for k, each in other.items()}
        caught = percent([finding for each in found.values() for finding in each])
        # Over half of a speaker's speech must be noted before their pay waits.
        targets.expect(caught >= 70, f"{length} words of other speech noted: {caught:.0f}% (70%)")
        print("         " + ", ".join(f"{kind} {count(each)}" for kind, each in found.items()))
    chance = random.Random(0)
    opened = [
        (question, f"{own[0].partition('. ')[0]}. {stretch(words, 450, chance)}")
        for question, own in with_subject
        for words in other.values()
    ]
    print(
        f"       one sentence of an answer, then 3 min of other speech: {count(answered(opened))}"
    )
