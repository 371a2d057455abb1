"""Locks a campaign, or one person in it, until the transaction ends.

Takes share their campaign's lock and hold their own person's, so different people's never wait for
each other. Whatever spans people takes the campaign's lock alone. A transaction that shares it must
not ask for it alone later: two that did so would wait for each other.

On PostgreSQL these are advisory locks, which are granted in the order of asking, so that a stream
of takes cannot keep a merge waiting. On SQLite every transaction already runs alone.
"""

from django.db import connection

from collector.core import sql

# The high bits of a key say what its low bits are the id of.
CAMPAIGN, PERSON, DRAFTS = (kind << 56 for kind in (1, 2, 3))


def take_alone(campaign: int) -> None:
    _run("SELECT pg_advisory_xact_lock(%s)", CAMPAIGN | campaign)


def share(campaign: int, speaker: int | None) -> None:
    """Share a campaign's lock, and hold that of the person who the speaker is."""
    # Two statements in one trip. The second begins after any wait, so it sees the latest merge.
    _run(
        "SELECT pg_advisory_xact_lock_shared(%s); "
        "SELECT pg_advisory_xact_lock(%s | coalesce(merged_into_id, id)) "
        "FROM campaigns_speaker WHERE id = %s",
        CAMPAIGN | campaign,
        PERSON,
        speaker,
    )


def take_drafts(campaign: int) -> None:
    """Take turns with others who store a draft in the campaign. Share its lock first."""
    _run("SELECT pg_advisory_xact_lock(%s)", DRAFTS | campaign)


def _run(statement: str, *values: int | None) -> None:
    assert connection.in_atomic_block, "A lock lasts as long as its transaction."
    if connection.vendor == "postgresql":
        sql.change(statement, *values)
