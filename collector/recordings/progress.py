from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from collector.campaigns.description import after_qualifying
from collector.campaigns.models import Speaker
from collector.recordings.models import Recording
from qc.compensation import qualifies


@dataclass(frozen=True)
class Progress:
    recordings: int
    pending: int
    held: int
    duration_s: float
    credited_s: float
    required_s: int
    qualified: bool
    is_paid: bool
    next_step: str


def progress_of(speaker: Speaker) -> Progress:
    totals = Recording.objects.filter(speaker__in=speaker.same_person()).aggregate(
        recordings=Count("pk"),
        pending=Count("pk", filter=Q(status=Recording.Status.PENDING)),
        held=Count("pk", filter=Q(status=Recording.Status.HELD)),
        duration=Sum("duration_ms", default=0),
        credited=Sum("credited_ms", default=0),
    )
    terms = (speaker.merged_into or speaker).terms
    qualified = qualifies(totals["credited"] / 1000, terms.required_s)
    return Progress(
        recordings=totals["recordings"],
        pending=totals["pending"],
        held=totals["held"],
        duration_s=totals["duration"] / 1000,
        credited_s=totals["credited"] / 1000,
        required_s=terms.required_s,
        qualified=qualified,
        is_paid=terms.is_paid,
        next_step=after_qualifying(terms, speaker.campaign.currency) if qualified else "",
    )
