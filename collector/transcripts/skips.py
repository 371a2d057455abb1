"""Keeps the work that people have skipped away from them, and shows a coordinator why."""

from django.db.models import QuerySet

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording
from collector.review.reviewer import unindexed_campaign_filter
from collector.transcripts.models import Skip, Transcript


def standing(campaign: Campaign) -> QuerySet[Skip]:
    """Return the skips that no coordinator has lifted."""
    ours = unindexed_campaign_filter("transcript__campaign", campaign)
    return Skip.objects.filter(ours, lifted=False)


def unfinished(campaign: Campaign) -> QuerySet[Skip]:
    """Return the standing skips of transcripts that are still to be verified, the newest first."""
    found = standing(campaign).exclude(transcript__state=Transcript.State.VERIFIED)
    return found.exclude(transcript__recording__status=Recording.Status.REJECTED).order_by("-pk")
