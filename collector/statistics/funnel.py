"""Counts what became of every upload on its way into a release."""

from collections import Counter

from django.db.models import Exists, OuterRef, Q, QuerySet

from collector.campaigns.models import Campaign
from collector.corpus.selection import Choice, choose
from collector.recordings import decisions
from collector.recordings.models import Decision, Recording, Tombstone
from collector.statistics.tables import Table, percent


def table(campaign: Campaign, language: str = "") -> Table:
    """Return the funnel: how many recordings each reason lost, and how many were left.

    Nothing says which language a deleted take was in, so one language's funnel starts without them.
    """
    chosen = choose(campaign, Choice(language=language))
    spoken = campaign.recordings.filter(Q(language=language) if language else Q())
    # By relation, since releases import statistics for their datasheets.
    releases = campaign.releases.filter(state="final", is_draft=False)
    final = Exists(releases.filter(items__recording=OuterRef("pk")))
    ever = spoken.filter(final).count() if releases.exists() else 0
    released = chosen.recordings.filter(final).count() if ever else 0
    deleted = 0 if language else Tombstone.objects.filter(campaign=campaign).count()
    losses = [("deleted or withdrawn", deleted)]
    for reason, lost in chosen.left_out:
        losses += _rejections(spoken) if reason == Recording.Status.REJECTED else [(reason, lost)]
    losses.append(("not yet in a release", max(chosen.count - released, 0)))
    # Added up, not counted apart, so that the rows agree while uploads keep arriving.
    left = uploaded = released + sum(lost for _, lost in losses)
    first = "Uploaded or imported" if campaign.sources.exists() else "Uploaded"
    steps: list[tuple[str, int | None, int]] = [(first, None, uploaded)]
    for reason, lost in losses:
        if lost:
            left -= lost
            steps.append((reason[0].upper() + reason[1:], lost, left))
    steps.append(("Released", None, released))
    note = "A recording is lost once, to the first reason that applies under the default choices."
    note += " Deleted takes are counted only for all languages together." * bool(language)
    if (others := ever - released) > 0:
        note += f" Releases also hold {others:,} that those choices would now leave out."
    rows = [[*step, percent(step[2], uploaded)] for step in steps if uploaded]
    return Table("funnel", "Funnel", ["Step", "Lost", "Left", "% left"], rows, note, "bars", [2, 1])


def _rejections(recordings: QuerySet[Recording]) -> list[tuple[str, int]]:
    """Count rejected recordings: the unreadable ones, then by the reviewer's reason."""
    rejected = recordings.filter(status=Recording.Status.REJECTED)
    unreadable = rejected.filter(checked_at__isnull=False, voiced_ms=None)
    decided = decisions.standing().filter(
        recording__in=rejected.exclude(checked_at__isnull=False, voiced_ms=None),
        verdict=Decision.Verdict.REJECT,
    )
    reasons = Counter(decided.values_list("reason", flat=True)).most_common()
    return [
        ("unreadable", unreadable.count()),
        *((f"rejected: {reason.replace('_', ' ')}", count) for reason, count in reasons),
    ]
