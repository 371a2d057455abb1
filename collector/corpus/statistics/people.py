"""Who spoke, and the row that each person falls in for each profile question."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from collector.campaigns.models import Campaign, Speaker

OTHER = "Other"
NOT_GIVEN = "Not given"
# A question that takes free text can have as many answers as speakers.
MOST_ROWS = 40


class Person(NamedTuple):
    age: int | None
    rows: dict[str, str]  # By the question's key.


def questions(campaign: Campaign) -> dict[str, str]:
    return {"gender": "Gender"} | {each["key"]: each["label"] for each in campaign.questions}


def people(campaign: Campaign, wanted: Collection[int], fewest: int) -> dict[int, Person]:
    """An answer that fewer than `fewest` of these people gave counts as Other."""
    labels = {("gender", value): value.capitalize() for value in Speaker.Gender.values} | {
        (question["key"], choice["value"]): choice["label"]
        for question in campaign.questions
        for choice in question["choices"]
    }
    keys, found = list(questions(campaign)), {}
    profiles = campaign.speakers.values_list(
        "pk", "gender", "answers", "birth_year", "birth_month", "joined_at"
    )
    for pk, gender, answers, year, month, joined in profiles:
        if pk in wanted:
            given = answers | {"gender": gender}
            said = {key: given.get(key) or NOT_GIVEN for key in keys}
            age = joined.year - year - (joined.month < (month or 1)) if year else None
            found[pk] = Person(age, {key: labels.get((key, v), v) for key, v in said.items()})
    for key in keys:
        held = Counter(person.rows[key] for person in found.values())
        kept = {row for row, count in held.most_common(MOST_ROWS) if count >= fewest}
        for person in found.values():
            if person.rows[key] not in kept:
                person.rows[key] = OTHER
    return found
