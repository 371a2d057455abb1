"""Finds a campaign's speakers by name, by any id of theirs or of a take, by team and standing."""

from django.db.models import Q, QuerySet

from collector.campaigns import ids
from collector.campaigns.models import Campaign, Speaker

STANDINGS = {
    "qualified": Q(qualified_at__isnull=False),
    "not qualified": Q(qualified_at=None, merged_into=None, withdrawn_at=None, imported_as=None),
    "paused": Q(paused_at__isnull=False),
    "ran out": Q(ran_out_at__isnull=False, qualified_at=None, merged_into=None),
    "merged": Q(merged_into__isnull=False),
    "imported": Q(imported_as__isnull=False),
    "withdrawn": Q(withdrawn_at__isnull=False),
}


def matching(
    campaign: Campaign, words: str = "", team: str = "", standing: str = "", language: str = ""
) -> QuerySet[Speaker]:
    """Select the speakers who pass these filters. A `team` that is no number means none."""
    speakers = campaign.speakers.filter(STANDINGS.get(standing, Q()))
    for word in words.replace("\0", "").split()[:5]:
        named = list(ids.speakers_named(campaign, word).values_list("pk", flat=True))
        if take := ids.recording_filter(word):
            named += campaign.recordings.filter(take).values_list("speaker", flat=True)
        speakers = speakers.filter(Q(name__icontains=word) | Q(pk__in=named))
    if team:
        speakers = speakers.filter(team=int(team[:15]) or None if team.isdecimal() else None)
    return speakers.filter(language=language.replace("\0", "")) if language else speakers
