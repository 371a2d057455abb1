"""Throw away a draft that cannot be the speaker's words."""

from dataclasses import replace

import regex

from qc.speech.languages import in_wrong_script
from qc.speech.transcript import Transcript

WRONG_SCRIPT, LOOP = "wrong_script", "loop"
MAX_LETTERS = 32  # for each voiced second; ordinary speech has about 17
REPEATS = regex.compile(r"(.{1,200}?)\1{3,}")


def screened(draft: Transcript, voiced_s: float, language: str | None) -> Transcript:
    """Return the draft, or one with no words and a `fault`."""
    if fault := fault_of(draft.text, voiced_s, language or draft.language):
        return discarded(draft, fault)
    return draft


def discarded(draft: Transcript, fault: str) -> Transcript:
    return replace(draft, text="", pieces=[], words=[], confidence=None, fault=fault)


def fault_of(text: str, voiced_s: float, language: str | None) -> str:
    """Return why a text cannot be what was said in these voiced seconds, or "" if it can."""
    if in_wrong_script(text, language or ""):
        return WRONG_SCRIPT
    if len(text) > MAX_LETTERS * (voiced_s + 0.5) and REPEATS.search(text):
        return LOOP
    return ""
