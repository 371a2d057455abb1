import pytest

from qc.speech.languages import probability_of
from qc.speech.transcription import Transcript, wrong_language


def judge(expected, detected, voiced_s=10):
    likeliest = max(detected, key=detected.get)
    transcript = Transcript("words", [], likeliest, probability_of(expected, detected), "model")
    return wrong_language(transcript, expected, voiced_s)


def test_another_language_is_noted_with_its_evidence():
    finding = judge("en", {"ta": 0.9, "en": 0.02})
    assert (finding.name, finding.holds) == ("wrong_language", False)
    assert finding.evidence == {
        "expected": "en",
        "detected": "ta",
        "probability": 0.02,
        "limit": 0.1,
    }


@pytest.mark.parametrize(
    ("expected", "detected"),
    [
        ("en", {"hi": 0.7, "en": 0.2}),
        ("hi", {"ur": 0.95, "hi": 0.03}),
        ("ur", {"hi": 0.99}),
        ("as", {"bn": 0.99}),
    ],
)
def test_an_accent_or_a_close_language_is_not(expected, detected):
    assert judge(expected, detected) is None


def test_a_few_words_are_too_little_to_tell():
    assert judge("en", {"ta": 0.99}, voiced_s=2) is None
