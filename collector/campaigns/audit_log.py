"""Writes the campaign's log of who did what."""

from accounts.models import User
from collector.campaigns.models import AuditEntry, Campaign, Speaker

Kind = AuditEntry.Kind


def record(
    campaign: Campaign, user: User | None, kind: str, summary: str, speaker: Speaker | None = None
) -> None:
    """Add an entry to the log, in the transaction that does what it describes.

    Never put a speaker's name in `summary`.
    """
    campaign.audit.create(user=user, kind=kind, summary=summary, speaker=speaker)
