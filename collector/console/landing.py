"""Finds the page where a reviewer's or a volunteer's work is."""

from dataclasses import dataclass

from django.urls import reverse

from accounts.models import User
from collector.campaigns.models import Campaign, Team
from collector.recordings.models import Recording
from collector.review.reviewer import Reviewer
from collector.transcripts import access


@dataclass(frozen=True)
class Work:
    campaign: Campaign
    label: str
    url: str


def for_reviewer(campaign: Campaign, user: User) -> Work:
    """Return their transcripts if any were handed to them, and otherwise the review queue.

    With no recording held, transcripts that wait for a second person also come first.
    """
    reviewer = Reviewer(campaign, user)
    held = campaign.recordings.filter(reviewer.workable(), status=Recording.Status.HELD)
    if access.to_edit(reviewer).exists() or (
        not held.exists() and access.to_check(reviewer).exists()
    ):
        return Work(campaign, "Transcribe", reverse("transcripts", args=[campaign.slug]))
    return Work(campaign, "Review", reverse("review", args=[campaign.slug]))


def for_volunteer(team: Team) -> Work:
    return Work(team.campaign, "My team", reverse("team", args=[team.campaign.slug, team.pk]))
