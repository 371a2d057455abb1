"""Defines a draft transcript, and what a recogniser must offer to make one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from qc.audio.samples import Clip
from qc.hub import FetchProgress


@dataclass(frozen=True)
class Transcript:
    text: str
    pieces: list[list[Any]]  # [start_s, end_s, text]
    language: str | None  # as detected; None where there are no words, or the model cannot tell
    # Of the language asked for, with those that sound like it; None if the model cannot tell.
    expected_probability: float | None
    model: str
    # [start_s, end_s, word, confidence from 0 to 1], from a model that gives them.
    words: list[list[Any]] = field(default_factory=list)
    confidence: float | None = None  # of the whole, from 0 to 1
    # Why there are no words: "wrong_script" or "loop" threw them away, or a server "refused".
    fault: str = ""


class Recogniser(Protocol):
    """One kind of speech model. A module with these four functions is one.

    Only `transcribe` may import a library that runs models: the web server calls the others.
    """

    def check(self, model: str) -> None:
        """Raise ModelUnavailable, naming the cause, if the model could never run. Be quick."""

    def is_ready(self, model: str) -> bool:
        """Return whether the model can be used with no download and no conversion."""

    def prepare(self, model: str, progress: FetchProgress | None = None) -> None:
        """Fetch the model unless it is ready, or raise ModelUnavailable."""

    def transcribe(
        self, clips: Sequence[Clip], model: str, language: str | None, beat: Callable[[], None]
    ) -> list[Transcript]:
        """Draft each clip with a prepared model, calling `beat` often enough to keep a lease."""
