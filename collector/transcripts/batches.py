"""Hands recordings out to be transcribed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign, Role
from collector.checks.review.reviewer import Reviewer
from collector.jobs import queue
from collector.recordings.models import Recording
from collector.refusals import Refusal
from collector.transcripts.models import Batch, Transcript
from collector.transcripts.moving import interrupt
from collector.transcripts.waveforms import DRAW_WAVEFORM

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
            queue.enqueue(DRAW_WAVEFORM, pk, lane="slow")
    summary = f"Handed {name} to {share.user} to transcribe. Recordings: {len(share.durations):,}."
    audit.record(campaign, by, audit.Kind.CAMPAIGN, summary)
    return batch
