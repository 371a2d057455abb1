"""Detect a clip's language with Whisper, for a recogniser that cannot tell."""

from qc.audio.samples import Clip
from qc.speech.languages import probability_of
from qc.speech.transcript import Transcript
from qc.speech.whisper.decoding import DOUBTFUL_LANGUAGE
from qc.speech.whisper.engine import FULL_S, load
from qc.speech.whisper.recogniser import threads
from qc.speech.whisper.store import folder_of
from qc.speech.whisper.windows import windows

LONGEST_S = 15.0


def identify(clip: Clip, model: str, language: str) -> Transcript:
    """Return a transcript with no words, and the language of the window with the most speech."""
    engine = load(folder_of(model), threads())
    window = max(windows(clip, LONGEST_S), key=lambda each: each.voiced_s, default=None)
    code = engine.code_of(language)
    if not (window and code and engine.model.is_multilingual):
        return Transcript("", [], None, None, model)
    [detected] = engine.hear([window]).languages
    if probability_of(code, detected) < DOUBTFUL_LANGUAGE:  # It is surer with all 30 s of input.
        [detected] = engine.hear([window], FULL_S).languages
    likeliest = max(detected, key=detected.__getitem__)
    return Transcript("", [], likeliest, round(probability_of(code, detected), 4), model)
