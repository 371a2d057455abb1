"""One profile for each speaker, gathered from all of their rows."""

import re
from collections.abc import Iterator

from collector.workflows.ingest.items import Person, Problem
from collector.workflows.ingest.layouts.columns import ANSWERS
from collector.workflows.ingest.layouts.rows import Row

_NO_ANSWER = {"", "-", "?", "n/a", "na", "nan", "none", "null", "unknown", "generalised"}
_GENDERS = {
    **dict.fromkeys(["f", "female", "woman", "female_feminine"], "female"),
    **dict.fromkeys(["m", "male", "man", "male_masculine"], "male"),
    **dict.fromkeys(["o", "other", "non-binary", "nonbinary", "intersex", "transgender"], "other"),
    **dict.fromkeys(["u", "undisclosed", "do_not_wish_to_say", "prefer not to say"], ""),
}
_DECADES = {"teens": 1, "twenties": 2, "thirties": 3, "forties": 4, "fourties": 4, "fifties": 5}
_DECADES |= {"sixties": 6, "seventies": 7, "eighties": 8, "nineties": 9}
_YEARS = re.compile(r"(\d\d?)(?:\.\d+|s| ?years?)?(?: ?(?:-|\u2013|to) ?(\d\d))?")
_PROFILE = ("gender", "age", *(column.key for column in ANSWERS))


def is_answer(written: str) -> bool:
    return written.casefold() not in _NO_ANSWER


class People:
    def __init__(self) -> None:
        # For each speaker and question: each answer, and the first row that gave it.
        self._said: dict[str, dict[str, dict[str, str]]] = {}
        self._unread: dict[tuple[str, str], str] = {}

    def hear(self, row: Row) -> None:
        written = {key: row[key] for key in _PROFILE if key in row.cells} | row.answers
        for key, text in written.items():
            if not is_answer(text):
                continue
            if not is_answer(row["speaker_id"]):
                self._unread.setdefault((key, "has no speaker to belong to"), row.where)
            elif (value := _value(key, text)) is None:
                wanted = "female, male or other" if key == "gender" else "within one decade"
                self._unread.setdefault((key, f'"{text}" is not {wanted}'), row.where)
            elif value:
                given = self._said.setdefault(row["speaker_id"], {}).setdefault(key, {})
                if value.casefold() not in map(str.casefold, given):
                    given[value] = row.where

    def speaker_of(self, row: Row) -> Person | None:
        key = row["speaker_id"]
        if not is_answer(key):
            return None
        said = self._said.get(key, {})
        agreed = {
            question: next(iter(given)) for question, given in said.items() if len(given) == 1
        }
        return Person(key, agreed.pop("gender", "undisclosed"), agreed.pop("age", ""), agreed)

    def problems(self) -> Iterator[Problem]:
        """A speaker is named by a row, since their id can be their name."""
        for (key, fault), where in self._unread.items():
            yield Problem(where, f"the {key} {fault}, so it is left empty wherever that is so")
        for said in self._said.values():
            for key, given in said.items():
                if len(given) > 1:
                    (first, there), (second, here), *_ = given.items()
                    yield Problem(
                        here,
                        f'its speaker\'s {key} is "{second}" here but "{first}" in {there}, '
                        "so their recordings come in with it left empty",
                    )


def _value(key: str, text: str) -> str | None:
    if key == "gender":
        return _GENDERS.get(text.casefold())
    if key != "age":
        return text
    decade = _DECADES.get(text.casefold())
    if years := _YEARS.fullmatch(text.casefold()):
        decades = {int(age) // 10 for age in years.groups() if age}
        decade = decades.pop() if len(decades) == 1 else None
    return None if decade is None else f"{decade * 10}-{decade * 10 + 9}"
