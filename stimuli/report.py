"""Defines the report that an import gives to the person who started it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

# The speakers who have all of these answers, by key. The empty group is everyone.
Group = dict[str, str]


@dataclass(frozen=True)
class Problem:
    """A file or row that was left out. Both parts can quote a user's text: escape them."""

    where: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


@dataclass
class Placement:
    """Whom a source means a stimulus for, and the stored name of the audio that it gives it."""

    groups: list[Group] = field(default_factory=list)
    audio: str = ""


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    newly_captioned: int = 0  # Of those already there.
    changed: int = 0  # Of those already there: given other limits or audio in a campaign.
    without_captions: int = 0  # Of the pictures added or already there.
    captions_from: str | None = None
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    placements: dict[str, Placement] = field(default_factory=dict)  # By each stimulus's digest.

    def place(self, digest: str, groups: Iterable[Group], audio: str = "") -> None:
        self.placements.setdefault(digest, Placement(audio=audio)).groups.extend(groups)
