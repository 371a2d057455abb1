"""What the Checks page shows."""

from typing import Any

from django.db.models import OuterRef, Subquery, Sum

from collector.campaigns.models import Campaign, Speaker
from collector.checks.deep.groups import Group
from collector.recordings.models import Recording


def with_members(groups: list[Group]) -> list[dict[str, Any]]:
    """Each group's speakers, with their team and their longest take to hear."""
    takes = Recording.objects.filter(speaker=OuterRef("pk")).exclude(duration_ms=None)
    longest = Subquery(takes.order_by("-voiced_ms").values("uuid")[:1])
    speakers = Speaker.objects.select_related("team").annotate(sample=longest)
    people = speakers.in_bulk([person for group in groups for person in group.people])
    return [
        {"score": group.score, "members": [people[pk] for pk in sorted(group.people)]}
        for group in groups
    ]


def gender_matrix(campaign: Campaign) -> dict[str, tuple[int, int]]:
    """For what speakers said, how many of their takes were heard as female and as male."""
    rows = campaign.speaker_checks.values_list("speaker__gender")
    sums = rows.annotate(Sum("heard_female"), Sum("heard_male"))
    counted = {said: (female, male) for said, female, male in sums}
    return {said: counted.get(said, (0, 0)) for said in ("female", "male")}
