"""Withdraws a speaker: erases all of theirs, except a blank row that the ledger needs.

The hashes of takes that earned pay stay too, where the consent says so.

It also removes the users that held speakers who have left, and the traces that a delete leaves in
sessions and in SQLite's log.
"""

from collections.abc import Sequence
from contextlib import suppress

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import Case, CharField, ProtectedError, Q, QuerySet, Value, When
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from accounts.models import User
from collector.campaigns import access, audit_log
from collector.campaigns.models import AuditEntry, Consent, Speaker
from collector.campaigns.roles import speakers_of
from collector.checks.jobs import MATCH_VOICES
from collector.checks.models import VoiceMatch, VoicePrint
from collector.jobs import queue
from collector.jobs.leases import Lease
from collector.listening.models import Draw
from collector.payouts import details
from collector.payouts.models import ErasedCopy
from collector.privacy import deletion
from collector.privacy.jobs import ERASE_TRACES, NOTE_WITHDRAWAL
from collector.recordings.models import Flag, KeptCredit, Offer, Recording, SpeakerChecks
from collector.releases import recalls
from collector.statistics import snapshots

CHECKPOINT_TIMEOUT_MS = 200
BLANK: dict[str, object] = {
    "user": None,
    "name": "",
    "birth_year": None,
    "birth_month": None,
    "gender": Speaker.Gender.UNDISCLOSED,
    "answers": {},
    "age_band": "",
    # Their id in a collection can be a name. The row's UUID keeps them from being imported again.
    "imported_as": Case(
        When(imported_as__isnull=False, then=Concat(Value("withdrawn:"), Cast("pk", CharField())))
    ),
    "last_take_at": None,
    "ran_out_at": None,
}


@transaction.atomic
def withdraw(speaker: Speaker, within: QuerySet[Speaker], coordinator: User | None = None) -> None:
    """Erase this speaker and those merged with them, as far as they are `within`.

    `within` is the speakers that the caller may reach.
    """
    campaign = speaker.campaign
    campaign.lock()
    speaker.refresh_from_db()
    leaving = list(within.filter(pk__in=speaker.same_person(), withdrawn_at=None))
    if not leaving:
        return
    deletion.erase(campaign, Recording.objects.filter(speaker__in=leaving))
    for one in leaving:
        recalls.forget_speaker(one)
        queue.enqueue(NOTE_WITHDRAWAL, one.pk)
    snapshots.forget(campaign)
    _erase_findings(leaving)
    rows = Speaker.objects.filter(pk__in=[one.pk for one in leaving])
    users = users_of(rows)
    access.end(rows)
    rows.update(withdrawn_at=timezone.now(), **BLANK)
    _drop_ties_to_pay(speaker.same_person())
    details.forget_details(speaker)
    remove_users(users, leaving)
    for one in leaving:
        summary = f"Withdrew {one}" if coordinator else f"{one} withdrew"
        audit_log.record(campaign, coordinator, audit_log.Kind.PEOPLE, summary, one)
    speaker.refresh_from_db()


@transaction.atomic
def withdraw_take(take: Recording, coordinator: User) -> None:
    """Erase one take for a coordinator, and log it."""
    deletion.delete_take(take)
    summary = f"Erased a take of {take.speaker}"
    audit_log.record(take.campaign, coordinator, audit_log.Kind.PEOPLE, summary, take.speaker)


def users_of(speakers: QuerySet[Speaker]) -> list[int]:
    """Return the ids of the users who hold these speakers or have access to them."""
    pairs = speakers.values_list("user", "access__user")
    return [pk for pair in pairs for pk in pair if pk]


def remove_users(users: list[int], speakers: Sequence[Speaker]) -> None:
    """Delete those of the users, just parted from these speakers, who now have nothing else.

    Their tokens and sessions go with them. Staff are kept.
    """
    ordinary = User.objects.filter(pk__in=users, is_superuser=False, roles=None)
    # Giving payment details is logged, which would tie an address to the pseudonym.
    AuditEntry.objects.filter(speaker__in=speakers, user__in=ordinary).update(user=None)
    for user in ordinary:
        if not speakers_of(user, to_send=True).exists():
            with suppress(ProtectedError):  # Former staff, whose team or decisions name them.
                user.delete()
    campaign = speakers[0].campaign_id
    queue.enqueue_next(ERASE_TRACES, campaign)


def erase_traces(lease: Lease) -> None:
    """Delete the sessions of users who no longer exist, and empty SQLite's log.

    It is a job because a session has to be decoded to tell whose it is.
    """
    owners = {it.pk: it.get_decoded().get(SESSION_KEY) for it in Session.objects.iterator()}
    users = {str(pk) for pk in User.objects.values_list("pk", flat=True)}
    with transaction.atomic():
        for key, owner in owners.items():
            if owner and owner not in users:
                Session.objects.filter(pk=key).delete()
    truncate_wal()
    lease.finish()


def truncate_wal() -> None:
    """Empty SQLite's write-ahead log, which holds old pages until they happen to be overwritten."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        (usual_ms,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        # Writers wait while this does, so under a long reader it is left to the daily job.
        cursor.execute(f"PRAGMA busy_timeout={CHECKPOINT_TIMEOUT_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual_ms}")


def _erase_findings(leaving: list[Speaker]) -> None:
    """Delete these speakers' voice prints, matches, checks, flags, offers, consents and draws."""
    if VoicePrint.objects.filter(speaker__in=leaving).delete()[0]:
        # A comparison that is running now has read their print, and may still store a match.
        queue.enqueue_next(MATCH_VOICES, leaving[0].campaign_id)
    VoiceMatch.objects.filter(Q(first__in=leaving) | Q(second__in=leaving)).delete()
    for model in (SpeakerChecks, Flag, Offer, Consent, Draw):
        model.objects.filter(speaker__in=leaving).delete()


def _drop_ties_to_pay(person: QuerySet[Speaker]) -> None:
    """Drop a wholly withdrawn person's team and pay hold, unless pay or a fee may be due."""
    earned = KeptCredit.objects.filter(speaker__in=person).exists()
    if not earned and not person.filter(withdrawn_at=None).exists():
        person.update(team=None)
        ErasedCopy.objects.filter(speaker__in=person).delete()
