"""Reads the ids by which staff name a recording or a speaker, a release's among them."""

import re
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from collector.campaigns.models import Campaign, Speaker

# iOS writes them in upper case.
UUID_PATTERN = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_VOICE = "s[0-9a-f]{12}"
# r000000012, or a clip of it: s1f2e3d4c5b6a-r000000012-0003, and then a gold clip's times.
RECORDING_PATTERN = f"(?:{_VOICE}-)?[Rr][0-9]{{9,18}}(?:-[0-9]{{1,9}}){{0,3}}|{UUID_PATTERN}"
SPEAKER_PATTERN = f"{_VOICE}|[Ss][0-9]{{1,15}}|{UUID_PATTERN}"
NOT_A_RECORDING = "Give a recording's UUID, or its id such as r000000012."
# As people paste it: with a folder and an ending, without its zeros, or with the T of older logs.
_TYPED_RECORDING = re.compile(r"(?:.*[-/\\])?[rt]([0-9]{1,18})(?:-[0-9]{1,9}){0,3}(?:\.\w+)?")


def recording_filter(text: str) -> Q | None:
    """Match the recording that a UUID, a release id or a clip's file name stands for.

    Return None if the text is none of those.
    """
    text = text.strip().lower()
    if re.fullmatch(UUID_PATTERN, text):
        return Q(uuid=text)
    found = _TYPED_RECORDING.fullmatch(text[-200:])
    return Q(pk=int(found[1])) if found else None


def speakers_named(campaign: Campaign, text: str) -> QuerySet[Speaker]:
    """Select the speaker with this pseudonym or its number, release pseudonym or UUID.

    It is for coordinators: a reviewer must not learn which speaker a release pseudonym is.
    """
    text = text.strip().lower()
    if re.fullmatch(UUID_PATTERN, text):
        return campaign.speakers.filter(uuid=text)
    if re.fullmatch(_VOICE, text):
        return campaign.speakers.filter(
            pk__in=campaign.voices.filter(pseudonym=text).values("speaker")
        )
    number = re.fullmatch(r"s?([0-9]{1,15})", text)
    return campaign.speakers.filter(pk=int(number[1]) if number else 0)


def recording_uuid(campaign: Campaign, text: str) -> UUID:
    """Return the UUID of the campaign's recording with this id, or one that no row has."""
    if re.fullmatch(UUID_PATTERN, text):
        return UUID(text)
    return _uuid_of(campaign.recordings.filter(recording_filter(text) or Q(pk=0)))


def with_uuids(campaign: Campaign, parts: dict[str, Any]) -> dict[str, Any]:
    """Return a path's parts, with a UUID in place of the id of a recording or a speaker."""
    parts = dict(parts)
    if isinstance(text := parts.get("uuid"), str):
        parts["uuid"] = recording_uuid(campaign, text)
    if isinstance(text := parts.get("speaker_id"), str):
        parts["speaker_id"] = _uuid_of(speakers_named(campaign, text))
    return parts


def _uuid_of(rows: QuerySet[Any]) -> UUID:
    return rows.values_list("uuid", flat=True).first() or UUID(int=0)


def release_pseudonyms(campaign: Campaign, speakers: list[Speaker]) -> dict[int, str]:
    """Return what releases call each of these speakers, for those who have such a name yet."""
    return dict(campaign.voices.filter(speaker__in=speakers).values_list("speaker", "pseudonym"))
