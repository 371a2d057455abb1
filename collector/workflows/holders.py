"""Removes the users that held speakers who have left, and the traces that a delete leaves."""

from collections.abc import Sequence
from contextlib import suppress

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import ProtectedError

from accounts.models import User
from collector.campaigns.access import speakers_of
from collector.campaigns.models import AuditEntry, Speaker
from collector.jobs import queue
from collector.jobs.leases import Lease

ERASE_TRACES = "erase_traces"
CHECKPOINT_PATIENCE_MS = 200


def release(speakers: Sequence[Speaker], *, accounts_too: bool) -> None:
    """`speakers` are as they were read before they were parted from their users."""
    held_by = {pk for it in speakers for pk in (it.user_id, it.joined_as_id) if pk}
    users = User.objects.filter(pk__in=held_by, is_superuser=False, roles=None)
    # Giving payment details is logged, which would tie an address to the pseudonym.
    AuditEntry.objects.filter(speaker__in=speakers, user__in=users).update(user=None)
    for user in users if accounts_too else users.filter(is_guest=True):
        if not speakers_of(user).exists():
            with suppress(ProtectedError):  # Former staff, whose decisions name them.
                user.delete()
    campaign = speakers[0].campaign_id
    queue.enqueue_next(ERASE_TRACES, campaign, lane="slow")


def erase_traces(lease: Lease) -> None:
    """A job, because a session has to be decoded to tell whose it is."""
    owners = {it.pk: it.get_decoded().get(SESSION_KEY) for it in Session.objects.iterator()}
    users = {str(pk) for pk in User.objects.values_list("pk", flat=True)}
    with transaction.atomic():
        for key, owner in owners.items():
            if owner and owner not in users:
                Session.objects.filter(pk=key).delete()
    empty_the_log()
    lease.finish()


def empty_the_log() -> None:
    """SQLite's write-ahead log holds old pages until they happen to be overwritten."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        (usual_ms,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        # Writers wait while this does, so under a long reader it is left to the daily job.
        cursor.execute(f"PRAGMA busy_timeout={CHECKPOINT_PATIENCE_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual_ms}")
