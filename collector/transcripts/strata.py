"""Groups recordings by language, profile answer or origin, for sampling and for scoring."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.questions import answer_labels, stored_answer
from collector.recordings.models import Recording

UNKNOWN = "Not given"
# No question's key has a hyphen.
LANGUAGE = "spoken-language"
ORIGINS = {"media-domain": ("Domain", "domain"), "media-captions": ("Captions", "captions")}


def dimensions(campaign: Campaign) -> dict[str, str]:
    """Return the label of each key that recordings can be grouped by.

    Only questions with choices count, since a typed answer can name a person.
    """
    asked = {each["key"]: each["label"] for each in campaign.questions if each["choices"]}
    imported = {key: label for key, (label, _field) in ORIGINS.items() if campaign.sources.exists()}
    spoken = {LANGUAGE: "Language"} if campaign.languages.count() > 1 else {}
    return spoken | {"gender": "Gender"} | asked | imported


def field_of(key: str) -> str:
    """Return the field of a recording that decides its group."""
    if key in ORIGINS:
        return f"origin__{ORIGINS[key][1]}"
    return "language" if key == LANGUAGE else "speaker"


def grouping(campaign: Campaign, key: str) -> Callable[[Any], str]:
    """Return a function from the value of that field to the group.

    A merged speaker has the surviving speaker's profile.
    """
    if key == LANGUAGE:
        return dict(campaign.languages.values_list("code", "name")).__getitem__
    if key in ORIGINS:
        return lambda group: group or UNKNOWN
    if key == "gender":
        answer: Any = "gender"
        labels = {value: str(label) for value, label in Speaker.Gender.choices}
    else:
        answer, labels = stored_answer(key), answer_labels(campaign).get(key, {})
    given = list(campaign.speakers.values_list("pk", "merged_into", answer))
    groups = {pk: labels.get(value, value) for pk, _survivor, value in given if value}
    groups |= {pk: groups.get(survivor, UNKNOWN) for pk, survivor, _value in given if survivor}
    return lambda speaker: groups.get(speaker, UNKNOWN)


def groups_of(campaign: Campaign, recordings: QuerySet[Recording], key: str) -> dict[int, str]:
    """Return each recording's group."""
    group = grouping(campaign, key)
    return {pk: group(it) for pk, it in recordings.values_list("pk", field_of(key)).iterator()}
