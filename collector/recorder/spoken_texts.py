"""Stores instructions and consent read aloud, for people who would rather listen."""

from typing import BinaryIO

from collector.core.refusals import refusing_bad_input
from stimuli import spoken


def store_spoken(audio: BinaryIO) -> str:
    """Store the audio as a small MP3, and return its name in storage. Refuse a bad file."""
    with refusing_bad_input("unreadable"):
        return spoken.store_spoken(audio)
