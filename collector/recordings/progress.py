from collections import Counter
from dataclasses import dataclass

from django.db.models import QuerySet

from collector.campaigns.description import after_qualifying
from collector.campaigns.models import Speaker
from collector.campaigns.models.speaker import speakers_who_are
from collector.prepared import prepared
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


@prepared
def _takes(person: int) -> QuerySet:
    takes = Recording.objects.filter(speaker__in=speakers_who_are(person))
    return takes.values_list("status", "duration_ms", "credited_ms")


def progress_of(speaker: Speaker) -> Progress:
    takes = _takes(speaker.person_id)
    statuses = Counter(status for status, _, _ in takes)
    credited_s = sum(credited_ms for _, _, credited_ms in takes) / 1000
    terms = (speaker.merged_into or speaker).terms
    qualified = qualifies(credited_s, terms.required_s)
    return Progress(
        recordings=len(takes),
        pending=statuses[Recording.Status.PENDING],
        held=statuses[Recording.Status.HELD],
        duration_s=sum(duration_ms or 0 for _, duration_ms, _ in takes) / 1000,
        credited_s=credited_s,
        required_s=terms.required_s,
        qualified=qualified,
        is_paid=terms.is_paid,
        next_step=after_qualifying(terms, speaker.campaign.currency) if qualified else "",
    )
