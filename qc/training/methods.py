"""Defines a way of training, and chooses between the two."""

from pathlib import Path
from typing import Any, Protocol

from numpy.typing import NDArray

from qc.audio.samples import Clip
from qc.hub import FetchProgress
from qc.training.frozen import Frozen
from qc.training.full import Full
from qc.training.learner import Learner
from qc.training.spool import Spool


class Method(Protocol):
    longest_s: float  # Of one example.

    def check(self) -> None:
        """Raise ModelUnavailable if this machine could never train this way. Be quick."""

    def prepare(self, out: Path, progress: FetchProgress | None = None) -> None:
        """Fetch the base model and begin the recogniser's folder, or raise ModelUnavailable."""

    def encode(self, clip: Clip) -> NDArray[Any]:
        """Return what the learner needs of an example's audio."""

    def spell(self, text: str) -> str:
        """Return an example's text as the recogniser is to write it."""

    def learner(self, examples: Spool) -> Learner:
        """Return a new learner of encoded and spelt examples. Raises NothingToLearn."""


def method_for(base: str, language: str, *, is_full: bool) -> Method:
    return Full(base, language) if is_full else Frozen(base, language)
