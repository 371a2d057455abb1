"""Hands recordings out to be transcribed, and moves that work between people.

A transcript's text and revisions always stay when it moves.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Role
from collector.core.refusals import Conflict, Refusal
from collector.jobs import queue
from collector.recordings.models import Recording
from collector.review import objections
from collector.review.reviewer import Reviewer
from collector.transcripts.access import IN_HAND
from collector.transcripts.jobs import DRAW_WAVEFORM
from collector.transcripts.models import Batch, Revision, Transcript

State = Transcript.State
RECORDINGS, MINUTES = "recordings", "minutes"
LONG_MS = 120_000


@dataclass
class Share:
    """The recordings dealt to one person so far."""

    user: User
    barred: set[int]
    durations: dict[int, int] = field(default_factory=dict)
    load: int = 0  # In recordings, or in milliseconds.


def transcribers(campaign: Campaign, also: User | None = None) -> QuerySet[User]:
    """Return the people who can be given work.

    `also` is whoever is looking, since an operator coordinates without holding a role.
    """
    roles = campaign.roles.filter(kind__in=[Role.Kind.REVIEWER, Role.Kind.COORDINATOR])
    able = Q(pk__in=roles.values("user")) | Q(pk=also and also.pk)
    return User.objects.filter(able, is_active=True).order_by("name", "email")


@transaction.atomic
def hand_out(
    campaign: Campaign, by: User | None, people: Sequence[User], amount: int, unit: str, *only: Q
) -> list[Batch]:
    """Give each person a batch of `amount` recordings or minutes, or as near as is left.

    Work that was taken back goes first. `only` narrows the recordings.
    """
    campaign.lock()
    accepted = campaign.recordings.filter(*only, status=Recording.Status.ACCEPTED)
    accepted = accepted.exclude(objections.exists_for("pk"))
    rows = accepted.filter(duration_ms__gt=0).values_list("pk", "speaker", "duration_ms")
    taken_back = campaign.transcripts.filter(transcriber=None)
    fresh = rows.filter(transcript=None).order_by("received_at", "pk")
    shares = [Share(user, set(Reviewer(campaign, user).barred)) for user in people]
    resumed = rows.filter(pk__in=taken_back.values("pk")).order_by("pk")
    _deal(chain(resumed, fresh.iterator()), shares, amount, unit)
    if not any(share.durations for share in shares):
        raise Refusal(
            "nothing_left",
            "No accepted recording that matches is left to hand out. "
            "Nobody is given their own takes or their team's.",
        )
    return [_create_batch(campaign, by, share) for share in shares if share.durations]


@transaction.atomic
def reassign(by: Reviewer, transcripts: QuerySet[Transcript], to: User | None) -> str:
    """Give the unfinished transcripts to someone else, and say what was done.

    With nobody to go to, they wait for the next batch.
    """
    by.campaign.lock()
    unfinished = transcripts.filter(state__in=IN_HAND).exclude(transcriber=to)
    barred = Reviewer(by.campaign, to).barred if to else []
    stayed = unfinished.filter(recording__speaker__in=barred).count()
    allowed = unfinished.exclude(recording__speaker__in=barred).values("pk")
    # The state is tested on the row itself, so that a submission at this moment wins.
    still = Transcript.objects.filter(pk__in=allowed, state__in=IN_HAND)
    moved = _update_transcripts(still, transcriber=to, checker=None)
    why = (
        f" {to} may not have their own takes or their team's: {stayed:,} stayed." if stayed else ""
    )
    if not moved:
        raise Conflict("nothing_to_move", f"No unfinished transcript was moved.{why}")
    done = f"Gave {_count_text(moved)} to {to}." if to else f"Took back {_count_text(moved)}."
    return _logged(by, done) + why


@transaction.atomic
def release_checks(by: Reviewer, transcripts: QuerySet[Transcript]) -> str:
    """Offer checks that someone has begun to any second person, and say what was done."""
    by.campaign.lock()
    begun = transcripts.exclude(state=State.VERIFIED).exclude(checker=None)
    if not (released := _update_transcripts(begun, checker=None)):
        raise Conflict("not_begun", "Nobody is checking that now.")
    return _logged(by, f"Released the check of {_count_text(released)} to any second person.")


@transaction.atomic
def reopen(by: Reviewer, transcript: Transcript, note: str) -> str:
    """Return a verified transcript to its transcriber, to be submitted and approved afresh."""
    if not note.strip():
        raise Refusal("no_note", "Say what needs to change before you reopen it.")
    by.campaign.lock()
    verified = Transcript.objects.filter(pk=transcript.pk, state=State.VERIFIED)
    if not _update_transcripts(verified, state=State.RETURNED, checker=None):
        raise Conflict("not_verified", "Only a verified transcript can be reopened.")
    transcript.refresh_from_db()
    transcript.revisions.create(
        author=by.user,
        action=Revision.Action.RETURN,
        document=transcript.document,
        note=note,
        is_check=True,
    )
    return _logged(by, f"Reopened the verified transcript {transcript.label}.")


def _deal(rows: Iterable[Any], shares: list[Share], amount: int, unit: str) -> None:
    """Add each recording to the lightest share that may have it, until all are full."""
    full, unfilled = amount * 60_000 if unit == MINUTES else amount, list(shares)
    for pk, speaker, duration_ms in rows:
        if allowed := [share for share in unfilled if speaker not in share.barred]:
            share = min(allowed, key=lambda each: each.load)
            share.durations[pk] = duration_ms
            share.load += duration_ms if unit == MINUTES else 1
            if not (unfilled := [each for each in unfilled if each.load < full]):
                return


def _create_batch(campaign: Campaign, by: User | None, share: Share) -> Batch:
    """Store a share as a batch, and queue the waveforms of its long recordings."""
    name = f"Batch {campaign.transcript_batches.count() + 1}"
    batch = campaign.transcript_batches.create(name=name)
    resumed = campaign.transcripts.filter(transcriber=None).values_list("pk", flat=True)
    old = share.durations.keys() & set(resumed)
    _update_transcripts(Transcript.objects.filter(pk__in=old), transcriber=share.user, batch=batch)
    Transcript.objects.bulk_create(
        Transcript(recording_id=pk, campaign=campaign, batch=batch, transcriber=share.user)
        for pk in share.durations.keys() - old
    )
    for pk, duration_ms in share.durations.items():
        if duration_ms > LONG_MS:
            queue.enqueue(DRAW_WAVEFORM, pk)
    summary = f"Handed {name} to {share.user} to transcribe. Recordings: {len(share.durations):,}."
    audit_log.record(campaign, by, audit_log.Kind.CAMPAIGN, summary)
    return batch


def _update_transcripts(transcripts: QuerySet[Transcript], **changes: Any) -> int:
    """Apply the changes and raise the version, which stops any open tab from saving.

    A transcript that was never opened stays at version 0. Return how many were changed.
    """
    version = F("version") + Case(When(baseline__isnull=True, then=0), default=1)
    return transcripts.update(
        version=version, last_change=None, changed_at=timezone.now(), **changes
    )


def _count_text(count: int) -> str:
    return f"{count:,} transcript{'s' * (count != 1)}"


def _logged(by: Reviewer, summary: str) -> str:
    """Write the summary to the campaign's log, and return it."""
    audit_log.record(by.campaign, by.user, audit_log.Kind.CAMPAIGN, summary)
    return summary
