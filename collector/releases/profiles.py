"""Decides what a release says of a speaker: an age band, and answers that enough others share."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from collector.campaigns import questions
from collector.campaigns.models import Campaign, Speaker
from collector.corpus import ages, allowlist

SMALLEST_GROUP = 5
GENERALISED, UNKNOWN = "generalised", "unknown"
Profile = dict[str, str]


def released_questions(campaign: Campaign) -> list[dict[str, Any]]:
    """Return the questions with choices. A typed answer can hold anything, even a name."""
    return [question for question in campaign.questions if question["choices"]]


def released_keys(campaign: Campaign) -> list[str]:
    """Return the keys of a released profile, in order."""
    asked = [question["key"] for question in released_questions(campaign)]
    return list(dict.fromkeys([*allowlist.SPEAKER_FIELDS, *asked]))


def profiles_of(campaign: Campaign, speakers: Iterable[Speaker]) -> dict[int, Profile]:
    """Return, by id, each speaker's gender, age band, and those answers that were choices."""
    choices = questions.answer_labels(campaign)
    return {
        speaker.pk: {key: it for key, it in speaker.answers.items() if it in choices.get(key, ())}
        | {"gender": speaker.gender, "age_band": _age_band(speaker)}
        for speaker in speakers
    }


def generalised(profiles: Mapping[int, Profile], wanted: list[str]) -> dict[int, Profile]:
    """Return the profiles with each value that too few speakers hold replaced."""
    held = Counter(pair for profile in profiles.values() for pair in profile.items())

    def shown(profile: Profile, key: str) -> str:
        if key not in profile:
            return UNKNOWN
        return profile[key] if held[key, profile[key]] >= SMALLEST_GROUP else GENERALISED

    return {pk: {key: shown(profile, key) for key in wanted} for pk, profile in profiles.items()}


def _age_band(speaker: Speaker) -> str:
    """Return the band on joining: one that changed between two releases would date a birthday."""
    age = ages.age_on(speaker.joined_at, speaker.birth_year, speaker.birth_month, speaker.age_band)
    return ages.band_of(age, speaker.age_band) or UNKNOWN
