"""Stores instructions and consent read aloud, for people who would rather listen."""

from typing import BinaryIO

from collector.core.refusals import Refusal
from qc.files import InputError
from stimuli import spoken


def store_spoken(audio: BinaryIO) -> str:
    """Store the audio as a small MP3, and return its name in storage. Refuse a bad file."""
    try:
        return spoken.store_spoken(audio)
    except InputError as error:
        raise Refusal("unreadable", str(error)) from error
