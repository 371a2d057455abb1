import pytest

from qc.speech.languages import in_wrong_script, probability_of
from qc.speech.transcript import Transcript
from qc.speech.transcription import wrong_language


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


@pytest.mark.parametrize(
    ("text", "language", "wrong"),
    [
        ("यह एक gym है, बहुत बड़ा", "hi-IN", False),
        ("ഇതെന്റെ അമ്മ അയച്ചതാണ്", "ml", False),
        ("इदेंटे अम्म", "ml", True),
        ("ithente amma", "or", True),
        ("ᱥᱟᱱᱛᱟᱲᱤ", "sat", False),
        ("मैंने online shopping website खोली", "hi", False),
        ("this is a vegetable market है", "hi", True),
        ("yeh ek bazaar hai", "hi-Latn", False),
        ("यह एक बाज़ार है", "hi_latn_IN", True),
        ("सिंधी", "sd", False),
        ("ꯃꯤꯇꯩ", "mni", False),
        ("यह एक बाज़ार है", "en-IN", True),
        ("", "pa", False),
        ("नमस्ते", "xx", False),
    ],
)
def test_a_draft_in_another_script(text, language, wrong):
    assert in_wrong_script(text, language) == wrong


def test_a_named_script_that_batao_does_not_know_is_not_called_wrong():
    assert in_wrong_script("𑒧𑒻𑒟𑒱𑒪𑒲", "mai-IN")
    assert not in_wrong_script("𑒧𑒻𑒟𑒱𑒪𑒲", "mai-Tirh")
