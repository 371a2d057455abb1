import pytest

from qc.speech.answers import no_answer

pytestmark = pytest.mark.usefixtures("sentences")
QUESTION = "How can a household save water in a hot summer?"
ANSWER = "Bathe with a bucket, fix the leaking taps, and pour what is left on the plants. "
MEETING = "The committee approved the slides and postponed the interviews until next Tuesday. "
BOOK = "Margaret bowed to the captain and asked whether her brother had written from Spain. "


def reason(text, question=QUESTION, others=(), language="en-IN"):
    finding = no_answer(text, question, others, language)
    return finding and finding.evidence["reason"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ANSWER * 2, None),
        (ANSWER * 2 + MEETING * 8, None),
        ("Buckets.", None),
        ("♪ ♪", "no_words"),
        (MEETING * 2, "no_answer"),
        (BOOK * 2, "no_answer"),
        ("ba da ga ri ko " * 5, "no_answer"),
        (ANSWER + BOOK * 30, "mostly_elsewhere"),
    ],
)
def test_an_answer_is_judged_by_its_meaning(text, expected):
    assert reason(text) == expected


@pytest.mark.parametrize(
    "question",
    ["Tell a story about a clever animal.", "What do you think?", "Question 12?", "पानी कैसे बचाएँ?"],
)
def test_a_question_with_no_subject_in_english_is_not_judged(question):
    assert reason(MEETING * 2, question) is None


@pytest.mark.parametrize("text", ["", MEETING * 2, "रेलगाड़ी स्टेशन पर खड़ी है " * 5])
def test_other_languages_are_not_judged(text):
    assert reason(text, language="hi") is None


def test_a_question_that_others_fail_too_is_not_judged():
    assert reason(MEETING * 2, others=[ANSWER * 2, BOOK * 2]) == "no_answer"
    assert reason(MEETING * 2, others=[ANSWER * 2, BOOK * 2, BOOK * 3]) is None
