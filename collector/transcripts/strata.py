"""Groups recordings by language, profile answer or origin, for sampling and for scoring."""

from django.db.models import QuerySet

from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.questions import answer_labels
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


def own_fields(keys: list[str]) -> list[str]:
    """Return the fields, besides its speaker, that decide a recording's groups for these keys."""
    origins = [f"origin__{ORIGINS[key][1]}" for key in keys if key in ORIGINS]
    return origins + ["language"] * (LANGUAGE in keys)


def groups_of(campaign: Campaign, recordings: QuerySet[Recording], key: str) -> dict[int, str]:
    """Return each recording's group. A merged speaker has the surviving speaker's profile."""
    if key == LANGUAGE:
        names = dict(campaign.languages.values_list("code", "name"))
        return {pk: names[code] for pk, code in recordings.values_list("pk", "language").iterator()}
    if key in ORIGINS:
        origins = recordings.values_list("pk", f"origin__{ORIGINS[key][1]}")
        return {pk: group or UNKNOWN for pk, group in origins.iterator()}
    if key == "gender":
        field, labels = "gender", {value: str(label) for value, label in Speaker.Gender.choices}
    else:
        field, labels = "answers", answer_labels(campaign).get(key, {})
    given = {
        pk: profile if key == "gender" else profile.get(key)
        for pk, profile in campaign.speakers.values_list("pk", field).iterator()
    }
    groups = {}
    rows = recordings.values_list("pk", "speaker", "speaker__merged_into")
    for pk, speaker, merged_into in rows.iterator():
        answer = given.get(merged_into or speaker)
        groups[pk] = labels.get(answer, answer) if answer else UNKNOWN
    return groups
