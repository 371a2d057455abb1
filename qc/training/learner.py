"""Defines what both ways of training offer: small steps, and checkpoints between them."""

from pathlib import Path
from typing import Protocol


class NothingToLearn(ValueError):
    """No example suits this way of training."""


class Learner(Protocol):
    """A model in training. With the same examples, it goes on exactly from a checkpoint."""

    done: int
    total: int

    def step(self) -> None:
        """Learn from a few examples, and raise `done`."""

    def save(self, path: Path) -> None:
        """Write a checkpoint."""

    def resume(self, path: Path) -> None:
        """Go on from a checkpoint."""

    def export(self, out: Path) -> None:
        """Write the recogniser into the folder that its method prepared."""
