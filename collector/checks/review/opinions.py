"""A share of decisions is heard again, blind, by a different person."""

from django.db.models import QuerySet

from collector.checks.models import SecondOpinion
from collector.checks.review.reviewer import Reviewer
from collector.recordings import decisions
from collector.recordings.models import Decision


def wanted(reviewer: Reviewer) -> QuerySet[Decision]:
    """Sampled decisions that this person had no hand in. A recording gets one second opinion."""
    return (
        decisions.standing()
        .filter(lot__in=range(min(reviewer.campaign.second_review_percent, 100)))
        .exclude(recording__in=reviewer.user.decisions.values("recording"))
        .exclude(recording__in=SecondOpinion.objects.values("decision__recording"))
    )
