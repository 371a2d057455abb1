"""Which of a campaign's recordings one reviewer may hear and decide."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.models import User
from collector.campaigns.access import campaigns_of, speakers_of
from collector.campaigns.models import Campaign, Role, Speaker
from collector.recordings.models import Recording


@dataclass
class Reviewer:
    campaign: Campaign
    user: User

    @cached_property
    def coordinates(self) -> bool:
        return campaigns_of(self.user, Role.Kind.COORDINATOR).filter(pk=self.campaign.pk).exists()

    @cached_property
    def unheard(self) -> list[int]:
        """A volunteer never gets their team's audio. A coordinator may hear anyone."""
        if self.coordinates:
            return []
        teams = self.user.teams.filter(campaign=self.campaign)
        return with_merged(Speaker.objects.filter(team__in=teams))

    @cached_property
    def barred(self) -> list[int]:
        """Speakers whose takes this person never reviews: their team, and themselves."""
        return self.unheard + with_merged(speakers_of(self.user))

    def audible(self) -> QuerySet[Recording]:
        return self.campaign.recordings.exclude(speaker__in=self.unheard).exclude(duration_ms=None)

    def reviewable(self) -> QuerySet[Recording]:
        return Recording.objects.filter(campaign=self.campaign).exclude(speaker__in=self.barred)

    def among(self, uuids: Iterable[UUID]) -> list[Recording]:
        # With the campaign in the query, SQLite would walk its index and not the UUIDs'.
        named = Recording.objects.filter(uuid__in=list(uuids)).exclude(speaker__in=self.barred)
        return [recording for recording in named if recording.campaign_id == self.campaign.pk]


def with_merged(speakers: Iterable[Speaker]) -> list[int]:
    people = {speaker.person_id for speaker in speakers}
    group = Speaker.objects.filter(Q(pk__in=people) | Q(merged_into__in=people))
    return list(group.values_list("pk", flat=True))
