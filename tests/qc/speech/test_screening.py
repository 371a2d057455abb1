from dataclasses import replace

import pytest

from qc.speech.pipeline import ModelOutputs, findings
from qc.speech.screening import screened
from qc.speech.transcript import Transcript


def draft(text, detected="hi", probability=0.9):
    words = [[0, 1, word, 0.9] for word in text.split()]
    return Transcript(text, [[0, 5, text]], detected, probability, "model", words, 0.9)


def noted(transcript):
    return [each.name for each in findings(ModelOutputs(transcript, None, None, None), "hi", 10)]


@pytest.mark.parametrize(
    ("text", "language", "fault"),
    [
        ("یہ ایک بازار ہے", "hi", "wrong_script"),
        ("یہ ایک بازار ہے", None, "wrong_script"),
        ("यह एक बाज़ार है", "pa", "wrong_script"),
        ("तो " * 100, "hi", "loop"),
        ("thank you " * 40, "en", "loop"),
    ],
)
def test_a_faulty_draft_keeps_its_language_and_no_words(text, language, fault):
    assert screened(draft(text), 5, language) == Transcript("", [], "hi", 0.9, "model", fault=fault)


@pytest.mark.parametrize("text", ["", "मैंने online shopping website खोली", "मेरा नाम सीता है " * 4])
def test_words_that_could_have_been_said_are_kept(text):
    assert screened(draft(text), 5, "hi") == draft(text)


def test_a_faulty_drafts_words_are_not_judged():
    said = draft("मेरा नाम सीता है " * 6)
    assert noted(said) == ["repetitive"]
    assert noted(replace(said, fault="loop")) == []


def test_english_in_a_hindi_campaign_loses_its_draft_but_is_still_noted():
    said = screened(draft("two boys are playing cricket", "en", 0.01), 10, "hi")
    assert (said.fault, noted(said)) == ("wrong_script", ["wrong_language"])


def test_a_drafts_pieces_are_compared_with_each_other():
    said = ["वो हमेशा टीचर की शिकायत करती है", "वह हमेसा तीचर कि शिकायत करति हैं"]
    said.append("वो हमे सा तीचर की शिकायत करती हे")
    pieces = [[at, at + 1, text] for at, text in enumerate(said)]
    assert noted(replace(draft(" ".join(said)), pieces=pieces)) == ["repetitive"]
