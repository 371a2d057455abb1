"""What a campaign's corpus holds, as tables for the console and for datasheets."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collector.campaigns.models import Campaign


def forget(campaign: "Campaign") -> None:
    """Drops the stored figures and any count under way. Call it under the campaign's lock."""
    # Django imports this package before any model can be.
    from collector.corpus.statistics import snapshots

    snapshots.forget(campaign)
