"""Gathers one profile for each speaker, from all the rows that speak of them."""

import re
from collections.abc import Iterator

from collector.corpus.ages import band_of
from collector.ingest.items import Person, Problem
from collector.ingest.layouts.rows import PROFILE, Row, is_answer
from collector.ingest.scratch import DiskDict

_GENDERS = {
    **dict.fromkeys(["f", "female", "woman", "female_feminine"], "female"),
    **dict.fromkeys(["m", "male", "man", "male_masculine"], "male"),
    **dict.fromkeys(["o", "other", "non-binary", "nonbinary", "intersex", "transgender"], "other"),
    **dict.fromkeys(["u", "undisclosed", "do_not_wish_to_say", "prefer not to say"], ""),
}
_DECADES = {"teens": 1, "twenties": 2, "thirties": 3, "forties": 4, "fourties": 4, "fifties": 5}
_DECADES |= {"sixties": 6, "seventies": 7, "eighties": 8, "nineties": 9}
_DECADES |= {f"{decade}0s": decade for decade in range(1, 10)}
_YEARS = r"0?(1[01]\d|\d\d?)(?:[.,]\d+)?"
# Each way to write an age, without spaces or "years", and how it is kept.
_AGES = {
    re.compile(_YEARS): "{}",
    re.compile(rf"{_YEARS}(?:-|\u2013|to){_YEARS}"): "{}-{}",
    re.compile(rf"{_YEARS}(?:\+|plus|(?:and|or|&)(?:above|over|older))"): "{}+",
    re.compile(rf"(?:>=|≥){_YEARS}"): "{}+",
    re.compile(rf"(?:>|over|above){_YEARS}"): ">{}",
    re.compile(rf"(?:<|under|below){_YEARS}"): "<{}",
}

Answers = dict[str, dict[str, str]]  # For each question: each answer, and where it was first given.


class People:
    """The speakers of a collection. Add every row before asking about any."""

    def __init__(self) -> None:
        self._answers = DiskDict[Answers]()
        self._unread = DiskDict[str]()  # Where each fault was first met.

    def add(self, row: Row) -> None:
        """Record the row's answers under its speaker."""
        speaker, is_changed = row["speaker_id"], False
        written = {key: row[key] for key in PROFILE if key in row.cells} | row.answers
        written = {key: text for key, text in written.items() if is_answer(text)}
        answers = self._answers.get(speaker, {}) if written else {}
        for key, text in written.items():
            if not is_answer(speaker):
                self._unread.setdefault(f"{key} has no speaker to belong to", row.where)
            elif (value := _parse_answer(key, text)) is None:
                wanted = "female, male or other" if key == "gender" else "like 24, 18-30 or 60+"
                self._unread.setdefault(f'{key} "{text}" is not {wanted}', row.where)
            elif value and value.casefold() not in map(str.casefold, answers.get(key, ())):
                answers.setdefault(key, {})[value], is_changed = row.where, True
        if is_changed:
            self._answers[speaker] = answers

    def speaker_of(self, row: Row) -> Person | None:
        """Return the row's speaker, with only the answers on which all their rows agree."""
        if not is_answer(key := row["speaker_id"]):
            return None
        answers = self._answers.get(key, {}).items()
        agreed = {asked: it for asked, given in answers if (it := _agreed(asked, list(given)))}
        return Person(key, agreed.pop("gender", "undisclosed"), agreed.pop("age", ""), agreed)

    def problems(self) -> Iterator[Problem]:
        """Yield the unreadable and conflicting answers, by row: a speaker's id can be a name."""
        for fault, where in self._unread.items():
            yield Problem(where, f"the {fault}, so it is left empty wherever that is so")
        for answers in self._answers.values():
            for key, given in answers.items():
                if not _agreed(key, list(given)):
                    (first, there), (second, here), *_ = given.items()
                    yield Problem(
                        here,
                        f'its speaker\'s {key} is "{second}" here but "{first}" in {there}, '
                        "so their recordings come in with it left empty",
                    )


def _agreed(key: str, given: list[str]) -> str:
    """Return the one answer, or "". Ages that differ, as over a birthday, agree on their decade."""
    if len(given) == 1:
        return given[0]
    if key == "age" and all(re.fullmatch(r"[\d-]+", it) for it in given):
        decade, *others = {int(age) // 10 for it in given for age in it.split("-")}
        return "" if others else band_of(decade * 10)
    return ""


def _parse_answer(key: str, text: str) -> str | None:
    """Return the answer as it is stored, or None for a gender or an age that cannot be read."""
    if key == "gender":
        return _GENDERS.get(text.casefold())
    if key != "age":
        return text
    bare = re.sub(r"\s|(?:years?|yrs?\.?)(?: old)?", "", text.casefold())
    if bare in _DECADES:
        return band_of(_DECADES[bare] * 10)
    for pattern, form in _AGES.items():
        if found := pattern.fullmatch(bare):
            return form.format(*found.groups())
    return None
