"""Records the work that transcribers and reviewers are paid for, at the rate of its day.

Each piece counts once for a person and a recording, and only undoing it takes it away. Only
someone with the reviewer's role earns, so a coordinator's own work is free. Work at a rate of 0 is
recorded too, or undoing and repeating it would earn a later rate. Call these functions under the
campaign's lock.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum

from accounts.models import User
from collector.campaigns.models import Campaign, Role
from collector.campaigns.pay_rates import MINUTE_MS, as_hundredths
from collector.core.refusals import Conflict
from collector.payouts import payees
from collector.payouts.models import StaffMember, Tally, Work
from collector.recordings import decisions
from collector.recordings.models import Decision, Recording
from collector.review.models import SecondOpinion

Kind, State = Work.Kind, Work.State
GROUP = ("staff_id", "kind", "state", "rate")  # What the works in one tally have in common.


def note_decision(
    sender: Campaign, user: User, recordings: Sequence[Recording], was_asked: bool, **_: Any
) -> None:
    """Record a verdict or a second opinion, if it was on one recording that the queue asked for."""
    if not (staff := _enrol(sender, user)):
        return
    _turn(
        staff.works.filter(kind=Kind.DECISION, recording__in=recordings),
        State.RETURNED,
        State.EARNED,
    )
    if was_asked:
        (recording,) = recordings
        # Verdicts from before Batao recorded this person's work have no row to stop a repeat.
        earlier = Decision.objects.filter(recording=recording, made_at__lt=staff.joined_at)
        if user.pk not in earlier.values_list("user", flat=True):
            _record(staff, Kind.DECISION, recording.pk)


def note_undo(user: User, recordings: Sequence[Recording], **_: Any) -> None:
    """Stop a verdict earning once its maker has taken it back, until they decide again."""
    decided = decisions.not_undone().filter(user=user, recording__in=recordings)
    opinions = SecondOpinion.objects.filter(user=user, decision__recording__in=recordings)
    undone = {it.pk for it in recordings}.difference(
        decided.values_list("recording", flat=True),
        opinions.values_list("decision__recording", flat=True),
    )
    own = Work.objects.filter(staff__user=user, kind=Kind.DECISION, recording__in=undone)
    _turn(own, State.EARNED, State.RETURNED)


def note_unheard(user: User, hearing: int | None) -> None:
    """Do as `note_undo` for the hearing with this id, if it was this person's."""
    _turn(Work.objects.filter(pk=hearing or 0, staff__user=user), State.EARNED, State.RETURNED)


def decided_by(user: User) -> QuerySet[Recording]:
    """Select the recordings on which this person's verdict is work of its own."""
    own = Work.objects.filter(staff__user=user, kind=Kind.DECISION)
    return Recording.objects.filter(pk__in=own.values("recording"))


def note_hearing(campaign: Campaign, user: User, last_take: int) -> int | None:
    """Record that someone heard a speaker before pay, up to this take. Return the work's id."""
    if not (staff := _enrol(campaign, user)):
        return None
    _turn(staff.works.filter(kind=Kind.HEARING, recording=last_take), State.RETURNED, State.EARNED)
    return _record(staff, Kind.HEARING, last_take).pk


def note_submission(
    campaign: Campaign, user: User, recording: int, covers_ms: int, new_ms: int
) -> None:
    """Record a transcript, which earns for `new_ms` once it is verified.

    One that is sent back and submitted again gets the better of the two rates.
    """
    if staff := _enrol(campaign, user):
        more = {"audio_ms": new_ms, "state": State.SUBMITTED}
        work = _record(staff, Kind.TRANSCRIPT, recording, covers_ms, **more)
        if work.state in (State.RETURNED, State.REDONE):
            _move(work, State.SUBMITTED, max(work.rate, _rate(staff, Kind.TRANSCRIPT)))
    written = Work.objects.filter(recording=recording, kind=Kind.TRANSCRIPT)
    _turn(written, State.RETURNED, State.REDONE)


def note_check(
    campaign: Campaign, user: User, recording: int, covers_ms: int, *, verified: bool
) -> None:
    """Record a second person's verdict on a transcript. It earns the same whichever way it goes."""
    if staff := _enrol(campaign, user):
        _record(staff, Kind.CHECK, recording, covers_ms)
    written = Work.objects.filter(recording=recording, kind=Kind.TRANSCRIPT)
    _turn(written, State.SUBMITTED, State.EARNED if verified else State.RETURNED)


def unverifiable(staff: Sequence[StaffMember]) -> QuerySet[Work]:
    """Return paid transcripts whose recordings were rejected or erased while unverified."""
    waiting = Work.objects.filter(
        staff__in=staff,
        kind=Kind.TRANSCRIPT,
        state__in=[State.SUBMITTED, State.RETURNED],
        rate__gt=0,
    )
    return waiting.filter(Q(recording=None) | Q(recording__status=Recording.Status.REJECTED))


@transaction.atomic
def pay_unverifiable(staff: StaffMember, user: User) -> None:
    """Let a person's transcripts that can no longer be checked earn as if they were verified.

    It takes a coordinator, since a transcriber can reject a recording that they transcribed badly.
    """
    staff.campaign.lock()
    works, who = list(unverifiable([staff])), payees.pseudonym(staff)
    if not works:
        raise Conflict("not_waiting", f"{who} has no transcript that cannot be checked.")
    for work in works:
        _move(work, State.EARNED, work.rate)
    payees.log(staff, user, f"Allowed paying {who} for unchecked transcripts: {len(works):,}.")


@transaction.atomic
def set_held(staff: StaffMember, user: User, *, held: bool) -> None:
    """Keep a person's pay out of batches while their work is in doubt, or release it."""
    staff.campaign.lock()
    if StaffMember.objects.filter(pk=staff.pk, is_held=not held).update(is_held=held):
        what = "Held" if held else "Released"
        payees.log(staff, user, f"{what} the pay of {payees.pseudonym(staff)}.")
    staff.is_held = held


@transaction.atomic
def miscounted(campaign: Campaign, *, repair: bool = False) -> list[StaffMember]:
    """Return those whose tallies are not the sums of their work. `repair` adds them up afresh."""
    campaign.lock()
    tallies = Tally.objects.filter(staff__campaign=campaign)
    works = Work.objects.filter(staff__campaign=campaign).values(*GROUP)
    right = [Tally(**row) for row in works.annotate(count=Count("pk"), ms=Sum("audio_ms"))]
    for tally in right:
        tally.hundredths = _worth(tally)
    fields = (*GROUP, "count", "ms", "hundredths")
    seen = Counter(tuple(getattr(it, name) for name in fields) for it in (*right, *tallies))
    wrong = {row[0] for row, times in seen.items() if times == 1}
    if repair:
        tallies.filter(staff__in=wrong).delete()
        Tally.objects.bulk_create(it for it in right if it.staff_id in wrong)
    return list(campaign.staff.filter(pk__in=wrong))


def _enrol(campaign: Campaign, user: User) -> StaffMember | None:
    if not campaign.roles.filter(user=user, kind=Role.Kind.REVIEWER).exists():
        return None
    return campaign.staff.get_or_create(user=user)[0]


def _rate(staff: StaffMember, kind: str) -> int:
    """Read the rate afresh, since it can change while a request waits for the lock."""
    field = "transcribed_minute_pay" if kind == Kind.TRANSCRIPT else "decision_pay"
    return as_hundredths(Campaign.objects.values_list(field, flat=True).get(pk=staff.campaign_id))


def _record(staff: StaffMember, kind: str, recording: int, covers_ms: int = 0, **more: Any) -> Work:
    """Return the row of this piece of work, which is added and counted if it is new."""
    work, is_new = staff.works.get_or_create(
        kind=kind,
        recording_id=recording,
        covers_ms=covers_ms,
        defaults={"rate": _rate(staff, kind), **more},
    )
    if is_new:
        _count(work, 1)
    return work


def _turn(works: QuerySet[Work], old: str, new: str) -> None:
    """Move those of the works that are in one state to another, each at its own rate."""
    for work in works.filter(state=old):
        _move(work, new, work.rate)


def _move(work: Work, state: str, rate: int) -> None:
    _count(work, -1)
    work.state, work.rate = state, rate
    work.save(update_fields=["state", "rate"])
    _count(work, 1)


def _count(work: Work, times: int) -> None:
    group = {name: getattr(work, name) for name in GROUP}
    tally = Tally.objects.filter(**group).first() or Tally(**group)
    tally.count += times
    tally.ms += times * work.audio_ms
    tally.hundredths = _worth(tally)
    if tally.count > 0:
        tally.save()
    elif tally.pk:
        tally.delete()


def _worth(tally: Tally) -> int:
    """Minutes are added up before they are rounded, so that short takes lose nothing."""
    if tally.kind == Kind.TRANSCRIPT:
        return tally.rate * tally.ms // MINUTE_MS
    return tally.rate * tally.count
