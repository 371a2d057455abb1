"""Throw away a draft that cannot be the speaker's words."""

from dataclasses import replace

from qc.audio.samples import Clip
from qc.speech.languages import in_wrong_script
from qc.speech.transcript import Transcript


def screened(draft: Transcript, clip: Clip, language: str | None) -> Transcript:
    """Return the draft, or one with no words and a `fault`."""
    if in_wrong_script(draft.text, language or draft.language or ""):
        return replace(draft, text="", pieces=[], words=[], confidence=None, fault="wrong_script")
    return draft
