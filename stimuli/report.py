"""Defines the report that an import gives to the person who started it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Problem:
    """A file or row that was left out. Both parts can quote a user's text: escape them."""

    where: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    newly_captioned: int = 0  # Of those already there.
    without_captions: int = 0  # Of the pictures added or already there.
    captions_from: str | None = None
    problems: list[Problem] = field(default_factory=list)
