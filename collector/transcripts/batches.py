"""Hands recordings out to be transcribed.

A coordinator moves work between people. Its text and revisions always stay.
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
from collector.review.reviewer import Reviewer
from collector.transcripts.access import IN_HAND
from collector.transcripts.jobs import DRAW_WAVEFORM
from collector.transcripts.models import Batch, Revision, Transcript

State = Transcript.State


def interrupt(transcripts: QuerySet[Transcript], **changes: Any) -> int:
    """A new version stops any open tab from saving. One that was never opened stays at 0."""
    version = F("version") + Case(When(baseline__isnull=True, then=0), default=1)
    return transcripts.update(
        version=version, last_change=None, changed_at=timezone.now(), **changes
    )


@transaction.atomic
def reassign(by: Reviewer, transcripts: QuerySet[Transcript], to: User | None) -> str:
    """Only what is unfinished. With nobody to go to, it waits for the next batch."""
    by.campaign.lock()
    unfinished = transcripts.filter(state__in=IN_HAND).exclude(transcriber=to)
    barred = Reviewer(by.campaign, to).barred if to else []
    stayed = unfinished.filter(recording__speaker__in=barred).count()
    allowed = unfinished.exclude(recording__speaker__in=barred).values("pk")
    # The state is tested on the row itself, so that a submission at this moment wins.
    still = Transcript.objects.filter(pk__in=allowed, state__in=IN_HAND)
    moved = interrupt(still, transcriber=to, checker=None)
    why = (
        f" {to} may not have their own takes or their team's: {stayed:,} stayed." if stayed else ""
    )
    if not moved:
        raise Conflict("nothing_to_move", f"No unfinished transcript was moved.{why}")
    done = f"Gave {_counted(moved)} to {to}." if to else f"Took back {_counted(moved)}."
    return _logged(by, done) + why


@transaction.atomic
def release_checks(by: Reviewer, transcripts: QuerySet[Transcript]) -> str:
    by.campaign.lock()
    begun = transcripts.exclude(state=State.VERIFIED).exclude(checker=None)
    if not (released := interrupt(begun, checker=None)):
        raise Conflict("not_begun", "Nobody is checking that now.")
    return _logged(by, f"Released the check of {_counted(released)} to any second person.")


@transaction.atomic
def reopen(by: Reviewer, transcript: Transcript, note: str) -> str:
    """Back to its transcriber, to be submitted and approved afresh."""
    if not note.strip():
        raise Refusal("no_note", "Say what needs to change before you reopen it.")
    by.campaign.lock()
    verified = Transcript.objects.filter(pk=transcript.pk, state=State.VERIFIED)
    if not interrupt(verified, state=State.RETURNED, checker=None):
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


def _counted(count: int) -> str:
    return f"{count:,} transcript{'s' * (count != 1)}"


def _logged(by: Reviewer, summary: str) -> str:
    audit_log.record(by.campaign, by.user, audit_log.Kind.CAMPAIGN, summary)
    return summary


RECORDINGS, MINUTES = "recordings", "minutes"
LONG_MS = 120_000


@dataclass
class Share:
    user: User
    barred: set[int]
    durations: dict[int, int] = field(default_factory=dict)
    load: int = 0  # In recordings, or in milliseconds.


def transcribers(campaign: Campaign, also: User | None = None) -> QuerySet[User]:
    """`also` is whoever is looking: an operator coordinates without holding a role."""
    roles = campaign.roles.filter(kind__in=[Role.Kind.REVIEWER, Role.Kind.COORDINATOR])
    able = Q(pk__in=roles.values("user")) | Q(pk=also and also.pk)
    return User.objects.filter(able, is_active=True).order_by("name", "email")


@transaction.atomic
def hand_out(
    campaign: Campaign, by: User | None, people: Sequence[User], amount: int, unit: str, *only: Q
) -> list[Batch]:
    """`amount` to each person, or as near as what is left allows. Taken-back work goes first."""
    campaign.lock()
    accepted = campaign.recordings.filter(*only, status=Recording.Status.ACCEPTED)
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
    return [_give(campaign, by, share) for share in shares if share.durations]


def _deal(rows: Iterable[Any], shares: list[Share], amount: int, unit: str) -> None:
    full, wanting = amount * 60_000 if unit == MINUTES else amount, list(shares)
    for pk, speaker, duration_ms in rows:
        if allowed := [share for share in wanting if speaker not in share.barred]:
            share = min(allowed, key=lambda each: each.load)
            share.durations[pk] = duration_ms
            share.load += duration_ms if unit == MINUTES else 1
            if not (wanting := [each for each in wanting if each.load < full]):
                return


def _give(campaign: Campaign, by: User | None, share: Share) -> Batch:
    name = f"Batch {campaign.transcript_batches.count() + 1}"
    batch = campaign.transcript_batches.create(name=name)
    resumed = campaign.transcripts.filter(transcriber=None).values_list("pk", flat=True)
    old = share.durations.keys() & set(resumed)
    interrupt(Transcript.objects.filter(pk__in=old), transcriber=share.user, batch=batch)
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
