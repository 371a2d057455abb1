"""Indian scripts: the size of their windows, one pass over each, and what becomes of a loop."""

import math

import pytest

from qc.audio.samples import Clip
from qc.speech.transcription import transcribe
from qc.speech.whisper.engine import Engine, Hypothesis, before
from qc.speech.whisper.one_pass import without_loop
from qc.speech.whisper.recogniser import transcript_of
from qc.speech.whisper.tokens import MAX_TOKENS, longest_window_s, token_limit
from qc.speech.whisper.windows import LONGEST_S, Window
from tests.qc.sounds import silence, take
from tests.qc.speech.clips import clip

SAID = "एक आदमी गाड़ी पर बैठा हुआ है और यहाँ बिजली के तार दिख रहे हैं"
LOOPED = "तो " * 40


def draft(*texts, language="hi"):
    """Put together a draft of 5 s windows. Those with over 100 letters ran out of tokens."""
    whole = Clip(silence(5 * len(texts)), [[0, 5 * len(texts)]])
    parts = [
        Hypothesis(Window(whole, 5 * n, 5 * n + 5), text, {"hi": 1}, len(text) > 100, -0.5, 0)
        for n, text in enumerate(texts)
    ]
    return transcript_of([*map(without_loop, parts)], "model", language, language)


@pytest.mark.parametrize(("language", "tokens_a_letter"), [("hi", 1.1), ("bn-IN", 2), ("gu", 2.6)])
def test_a_window_of_brisk_speech_fits_the_tokens(language, tokens_a_letter):
    seconds = longest_window_s(language)
    assert seconds * 15 * tokens_a_letter < token_limit(language, seconds, seconds) <= MAX_TOKENS
    assert token_limit(language, seconds, 2) < MAX_TOKENS * 0.6


@pytest.mark.parametrize("language", ["en", "fr", "hi-Latn", None])
def test_other_scripts_have_the_longest_windows(language):
    assert longest_window_s(language) == LONGEST_S


def test_each_second_is_decoded_once(whisper, monkeypatch):
    written, write = [], Engine.write

    def counted(engine, heard, *rest, **options):
        written.extend(heard.windows)
        return write(engine, heard, *rest, **options)

    monkeypatch.setattr(Engine, "write", counted)
    spoken = clip(take(1))
    transcribe([spoken], whisper, "bn")
    assert len(written) > 1
    assert max(window.seconds for window in written) <= longest_window_s("bn")
    assert sum(window.voiced_s for window in written) == pytest.approx(spoken.voiced_s)


def test_what_is_timed_after_the_speech_is_dropped():
    tokens = ["<|0.00|>", "a", "<|2.00|>", "<|2.00|>", "b", "<|4.16|>", "<|4.16|>", "b", "<|6.00|>"]
    assert before(tokens, 4) == tokens[:5]
    assert before(tokens, 7) == tokens


def test_the_words_before_a_loop_are_kept_with_less_confidence():
    sound, mended = draft(SAID, SAID), draft(SAID, f"{SAID} {LOOPED}")
    assert (mended.text, mended.fault) == (f"{SAID} {SAID} तो", "")
    assert sound.confidence == pytest.approx(math.exp(-0.5), abs=0.001)
    assert mended.confidence == pytest.approx(sound.confidence / 2, abs=0.001)


def test_a_draft_that_is_mostly_loops_is_thrown_away():
    said = draft(SAID, LOOPED, LOOPED)
    assert (said.text, said.pieces, said.confidence, said.fault) == ("", [], None, "loop")
    assert draft(LOOPED, language="pa").fault == "wrong_script"


def test_a_word_that_was_really_said_again_and_again_stays():
    assert draft("नमस्ते " * 6).text == "नमस्ते " * 6
