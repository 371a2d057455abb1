"""Narrows the review queue and list by status, flag, tag, language, speaker or id."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from collector.campaigns import ids, languages
from collector.core.refusals import Refusal
from collector.recordings import decisions
from collector.recordings.models import Flag, Recording
from collector.review.reviewer import Reviewer, with_merged
from qc.flags import ON_RECORDINGS

# Counting or paging through more would scan a large campaign's whole table.
MOST_LISTED = 10_000
PSEUDONYM = re.compile(r"[Ss]?([0-9]{1,18})")


@dataclass(frozen=True)
class Filter:
    """A reviewer's choice of recordings. An empty field lets all through."""

    status: str = ""
    flag: str = ""
    tag: str = ""
    language: str = ""
    speaker: int | None = None
    recording: Q | None = None

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> "Filter":
        """Build a filter from a query string's values, refusing any that is unknown."""
        known = {
            "status": Recording.Status.values,
            "flag": ON_RECORDINGS,
            "tag": list(decisions.TAGS),
        }
        chosen = {
            name: str(given.get(name, "")).strip() for name in (*known, "speaker", "language")
        }
        for name, values in known.items():
            if chosen[name] and chosen[name] not in values:
                raise Refusal("invalid", f"The {name} must be one of {', '.join(values)}.")
        speaker = chosen.pop("speaker")
        number = PSEUDONYM.fullmatch(speaker)
        if speaker and not number:
            raise Refusal("invalid", "Give the speaker's pseudonym, such as S00042.")
        named = str(given.get("id", "")).strip()
        if not (recording := ids.recording_filter(named)) and named:
            raise Refusal("invalid", ids.NOT_A_RECORDING)
        return cls(**chosen, speaker=int(number[1]) if number else None, recording=recording)

    def apply(self, reviewer: Reviewer, *, few: bool = False) -> QuerySet[Recording]:
        """Return the recordings that pass, among those that this person may review.

        Pass `few` before a narrow filter of your own.
        """
        few = few or bool(self.tag or self.recording) or self.speaker is not None
        found = reviewer.reviewable(few=few).filter(self.recording or Q())
        if self.speaker is not None:
            person = with_merged(reviewer.campaign.speakers.filter(pk=self.speaker))
            found = found.filter(speaker__in=person)
        if self.language:
            found = found.filter(language=languages.find(reviewer.campaign, self.language).code)
        if self.status:
            found = found.filter(status=self.status)
        if self.flag:
            found = found.filter(pk__in=Flag.objects.filter(name=self.flag).values("recording"))
        if self.tag:  # As text, since SQLite cannot look inside a JSON list.
            tagged = decisions.standing().filter(tags__icontains=f'"{self.tag}"')
            found = found.filter(pk__in=tagged.values("recording"))
        return found
