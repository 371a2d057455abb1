import pytest

from qc.speech.relevance import off_topic, relevance, topic

CAPTIONS = ["A man throws a ball for two dogs on the beach.", "Brown dogs running by the sea."]
HINDI = {
    1: ["कुत्ता समुद्र के किनारे गेंद से खेल रहा है"],
    2: ["समुद्र के किनारे कुत्ते गेंद से खेलते हैं"],
    3: ["आदमी और कुत्ता समुद्र पर हैं"],
}


def judge(text):
    return off_topic(relevance(text, topic(CAPTIONS, {}, "en-IN"), "en-IN"))


def test_one_speaker_cannot_make_a_word_frequent():
    others = {1: ["pizza " * 50, "pizza dog"], 2: ["A dog and a kite."], 3: ["Kites, and dogs."]}
    assert topic([], others, "en").frequent_words == ["dog", "kite"]


def test_each_overlap_follows_its_name(sentences):
    about = topic(CAPTIONS, {1: ["a kite"], 2: ["the kite"]}, "en")
    found = relevance("Dogs chase a kite on the beach.", about, "en")
    assert (found.caption_overlap, found.frequent_overlap) == (0.5, 0.25)
    assert found.matched == ["Dogs", "kite", "beach"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no_words"),
        ("♪ ♪", "no_words"),
        ("Women cook rice in a kitchen.", "no_shared_words"),
        ("A man in a brown suit is typing on a laptop in an office.", "low_score"),
    ],
)
def test_a_take_about_something_else_is_noted(sentences, text, reason):
    finding = judge(text)
    assert (finding.name, finding.holds, finding.evidence["reason"]) == ("off_topic", False, reason)


@pytest.mark.parametrize("stop", [".", ""])
def test_a_minute_of_wandering_costs_nothing(sentences, stop):
    aside = f"My exams begin next week and my hostel room is noisy{stop} " * 6
    assert judge(f"{aside}Some puppies are playing with a ball near the sea{stop} {aside}") is None


def test_nothing_is_noted_without_enough_in_the_language():
    few = topic(CAPTIONS, {1: HINDI[1], 2: HINDI[2]}, "hi")
    assert few.caption_keywords == []
    assert off_topic(relevance("रेलगाड़ी स्टेशन पर खड़ी है", few, "hi")) is None
    assert off_topic(relevance("", topic([], {}, "en"), "en")) is None


def test_other_speakers_make_a_topic_in_their_language():
    about = topic(CAPTIONS, HINDI, "hi")
    assert off_topic(relevance("रेलगाड़ी स्टेशन पर खड़ी है", about, "hi")).evidence["score"] is None
    assert off_topic(relevance("दो कुत्ते दौड़ रहे हैं", about, "hi")) is None


RELEVANT = "Some puppies are playing with a ball near the sea. "
LECTURE = "The committee approved the annual budget and postponed the audit until next quarter. "


@pytest.mark.parametrize("stop", [".", ""])
def test_one_relevant_sentence_does_not_pass_minutes_of_other_speech(sentences, stop):
    finding = judge((RELEVANT + LECTURE * 24).replace(".", stop))
    assert finding.evidence["reason"] == "mostly_elsewhere"
    assert finding.evidence["share"] > 0.9


def test_a_long_take_that_keeps_coming_back_is_not_noted(sentences):
    assert judge((RELEVANT * 2 + LECTURE * 6) * 3) is None


def test_other_speakers_stand_in_for_missing_captions(sentences):
    others = {n: ["A man throws a ball for two dogs on the beach by the sea."] for n in range(3)}
    about = topic([], others, "en")
    assert off_topic(relevance(RELEVANT * 2 + LECTURE, about, "en")) is None
    assert off_topic(relevance(RELEVANT + LECTURE * 24, about, "en")).evidence["share"] > 0.9


@pytest.mark.parametrize(
    ("text", "others", "language"),
    [
        ("रेलगाड़ी स्टेशन पर खड़ी है", {**HINDI, 4: ["बद्यागा गंबले पोडि"]}, "hi"),
        ("पिल्ला दौड़ रहा है", HINDI, "hi"),
        ("A puppy runs along the shore", HINDI, "hi"),
        ("रेलगाड़ी स्टेशन पर खड़ी है", HINDI, "ml"),
        ("", HINDI, "ml"),
    ],
    ids=["others disagree", "too brief", "own script", "everyone's script", "no words"],
)
def test_drafts_that_prove_nothing_are_not_noted(text, others, language):
    assert off_topic(relevance(text, topic(CAPTIONS, others, language), language)) is None
