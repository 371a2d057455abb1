from accounts.models import User
from collector.campaigns.models import AuditEntry, Campaign, Speaker

Kind = AuditEntry.Kind


def record(
    campaign: Campaign, user: User | None, kind: str, summary: str, speaker: Speaker | None = None
) -> None:
    """Call it in the transaction that does the thing. Never put a speaker's name in `summary`."""
    campaign.audit.create(user=user, kind=kind, summary=summary, speaker=speaker)
