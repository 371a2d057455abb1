"""Captions looked up by a picture's file name."""

import unicodedata
from dataclasses import dataclass, field

from stimuli.captions.wording import MAX_LENGTH, tidy
from stimuli.report import Problem
from stimuli.text import category_name


@dataclass
class CaptionIndex:
    origin: str | None = None
    written: dict[str, list[str]] = field(default_factory=dict)
    categories: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def add(self, place: int | str, picture: str, captions: list[str], category: str = "") -> None:
        if not picture:
            self.reject(place, "it names no picture")
        elif not captions and not category:
            self.reject(place, f"it has no caption for {picture}")
        elif captions and max(map(len, captions)) > MAX_LENGTH:
            self.reject(place, f"a caption of {picture} is over {MAX_LENGTH:,} characters long")
        else:
            key = _key(picture)
            self.written.setdefault(key, []).extend(captions)
            if category:
                self.categories.setdefault(key, category_name(category))

    def reject(self, place: int | str, reason: str) -> None:
        where = f"{self.origin} line {place}" if isinstance(place, int) else place
        self.problems.append(Problem(where, reason))

    def key_of(self, name: str) -> str | None:
        """Captions name a picture with its extension or without, in any letter case."""
        key = _key(name)
        if key in self.written:
            return key
        stem = key.rpartition(".")[0]
        return stem if stem in self.written else None

    def as_written(self, name: str) -> list[str]:
        return self.written.get(self.key_of(name) or "", [])

    def captions(self, name: str) -> list[str]:
        """Tidied only on demand, since a sample needs few of them."""
        return list(dict.fromkeys(filter(None, map(tidy, self.as_written(name)))))

    def category(self, name: str) -> str:
        return self.categories.get(self.key_of(name) or "", "")


def _key(picture: str) -> str:
    name = picture.replace("\\", "/").rpartition("/")[2]
    return unicodedata.normalize("NFC", name).casefold()
