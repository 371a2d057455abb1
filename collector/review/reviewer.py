"""Limits which of a campaign's recordings one reviewer may hear and decide."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.lookups import Exact

from accounts.models import User
from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.roles import is_coordinator, languages_of, speakers_of
from collector.recordings.models import Recording


@dataclass
class Reviewer:
    """A user at work on one campaign's recordings."""

    campaign: Campaign
    user: User

    @cached_property
    def coordinates(self) -> bool:
        """Whether this user is a coordinator of the campaign."""
        return is_coordinator(self.user, self.campaign)

    @cached_property
    def withheld(self) -> list[int]:
        """The speakers whom this person may not hear: their own team, unless they coordinate."""
        if self.coordinates:
            return []
        teams = self.user.teams.filter(campaign=self.campaign)
        return with_merged(Speaker.objects.filter(team__in=teams))

    @cached_property
    def barred(self) -> list[int]:
        """The speakers whose takes this person never reviews: those withheld, and their own."""
        return self.withheld + with_merged(speakers_of(self.user))

    @cached_property
    def languages(self) -> list[str]:
        """The codes that this person works in. Empty means all."""
        return languages_of(self.user, self.campaign)

    def may_work_on(self, speaker: int | None, language: str) -> bool:
        return speaker not in self.barred and language in (self.languages or [language])

    def workable(self, path: str = "") -> Q:
        """Do as `may_work_on` in a query, of recordings or of what has one at this path."""
        spoken = Q(**{f"{path}language__in": self.languages}) if self.languages else Q()
        return ~Q(**{f"{path}speaker__in": self.barred}) & spoken

    def audible(self) -> QuerySet[Recording]:
        """Return the decoded recordings that this person may play."""
        return self.campaign.recordings.exclude(speaker__in=self.withheld).exclude(duration_ms=None)

    def reviewable(self, *, few: bool = False) -> QuerySet[Recording]:
        """Return the recordings that this person may decide. Pass `few` before a narrow filter."""
        ours = (
            unindexed_campaign_filter("campaign", self.campaign)
            if few
            else Q(campaign=self.campaign)
        )
        return Recording.objects.filter(ours, self.workable())

    def among(self, uuids: Iterable[UUID]) -> list[Recording]:
        """Return those of these recordings that this person may decide."""
        return list(self.reviewable(few=True).filter(uuid__in=list(uuids)))


def unindexed_campaign_filter(path: str, campaign: Campaign) -> Exact:
    """Return a campaign filter that no index can serve, for queries with a narrower way in.

    SQLite keeps no statistics here, and would otherwise walk every recording of the campaign.
    """
    return Exact(F(path) + 0, campaign.pk)


def with_merged(speakers: Iterable[Speaker]) -> list[int]:
    """Return the ids of these speakers and of all who are merged with them."""
    people = {speaker.person_id for speaker in speakers}
    group = Speaker.objects.filter(Q(pk__in=people) | Q(merged_into__in=people))
    return list(group.values_list("pk", flat=True))
