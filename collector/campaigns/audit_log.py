"""Writes the campaign's log of who did what, in the words that its pages use."""

from typing import Any

from django.db import models

from accounts.models import User
from collector.campaigns.models import AuditEntry, Campaign, Speaker
from collector.core.differences import added_and_removed, quote
from qc.flags import DEEP_CHECKS

Kind = AuditEntry.Kind
# What the log calls a field, where its own name would not do.
FIELD_WORDS = {
    "allows_gender_check": "estimating gender",
    "allows_transcription_server": "sending takes to a transcription server",
    "allows_voice_comparison": "comparing voices",
    "checks_off": "deep checks that are off",
    "code": "language code",
    "decision_pay": "pay for each decision",
    "extra_minute_pay": "pay for each extra minute",
    "extra_pay_cap": "most extra pay",
    "invite_only": "by invite only",
    "listen_percent": "percentage of speakers to hear before pay",
    "qualifying_pay": "pay on qualifying",
    "questions": "profile questions",
    "reading_s": "seconds of reading that count",
    "required_s": "seconds of speech to qualify",
    "retention_months": "months to keep personal details",
    "second_review_percent": "percentage of decisions to review twice",
    "spoken": "audio",
    "spot_check_percent": "percentage of takes to spot-check",
    "team_size": "speakers in a full team",
    "transcribed_minute_pay": "pay for each transcribed minute",
    "volunteer_fee": "volunteer’s fee",
    "waits_for_team": "paying only once the whole team has qualified",
}


def record(
    campaign: Campaign, user: User | None, kind: str, summary: str, speaker: Speaker | None = None
) -> None:
    """Add an entry to the log, in the transaction that does what it describes.

    `summary` is a plain sentence that says what changed: see `describe_changes`. Never put a
    speaker's name in it.
    """
    campaign.audit.create(user=user, kind=kind, summary=summary, speaker=speaker)


def describe_changes(row: models.Model, values: dict[str, Any]) -> str:
    """Say which of these values differ from the row's, and how. Empty if none do."""
    return "; ".join(
        describe_change(name, getattr(row, name), value)
        for name, value in values.items()
        if getattr(row, name) != value
    )


def describe_change(name: str, before: Any, after: Any) -> str:
    """Return words such as "minimum age: 18 → 21", or "instructions: added “Speak up.”"."""
    words = FIELD_WORDS.get(name, name.replace("_", " "))
    if name == "spoken":  # Its value is a name in storage.
        return f"{words}: {'replaced' if after else 'removed'}"
    moves = added_and_removed(before, after, DEEP_CHECKS if name == "checks_off" else {})
    return f"{words}: {moves or f'{quote(before)} → {quote(after)}'}"
