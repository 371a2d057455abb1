"""Hands a reviewer the next speaker who waits to be heard, and records their pass.

A draw is stored, so asking again brings the same excerpts. It is made afresh only when an excerpt's
take has lost its credit.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Speaker
from collector.campaigns.roles import is_coordinator, languages_of, speakers_of
from collector.core.refusals import Conflict, NotAllowed
from collector.listening import excerpts
from collector.listening.models import Draw
from collector.payouts import holds, work
from collector.payouts.books import Books
from collector.recordings import credit, decisions
from collector.recordings.models import Decision, Recording

SHOWN_FOR = timedelta(minutes=3)


@dataclass
class Listener:
    """A reviewer, and the people of one campaign whom they may pass."""

    campaign: Campaign
    user: User

    @cached_property
    def books(self) -> Books:
        return Books(self.campaign)

    @cached_property
    def waiting(self) -> set[int]:
        """Everyone who waits to be heard in this person's languages."""
        unheard = holds.Waiting(self.books).held_for(holds.UNHEARD)
        if not self.languages:
            return unheard
        theirs = self.campaign.speakers.filter(language__in=self.languages)
        return unheard.intersection(theirs.values_list("pk", flat=True))

    @cached_property
    def languages(self) -> list[str]:
        return languages_of(self.user, self.campaign)

    @cached_property
    def barred(self) -> set[int]:
        """Themselves, their team and whoever earns them a fee, even if they coordinate."""
        teams = list(self.user.teams.filter(campaign=self.campaign).values_list("pk", flat=True))
        own = [*speakers_of(self.user), *self.campaign.speakers.filter(team__in=teams)]
        recruits = (pk for team in teams for pk in self.books.recruits.get(team, ()))
        return {*(speaker.person_id for speaker in own), *recruits}

    def draws(self) -> QuerySet[Draw]:
        """Return the draws that this person may hear."""
        draws = self.campaign.draws.select_related("speaker")
        if self.languages:
            spoken = Coalesce("speaker__merged_into__language", "speaker__language")
            draws = draws.alias(spoken=spoken).filter(spoken__in=self.languages)
        return draws.exclude(speaker__in=self.barred).exclude(speaker__merged_into__in=self.barred)


def next_draw(listener: Listener, first: int = 0) -> Draw | None:
    """Return the draw of the first free person from this id on, going round, and reserve it."""
    people = sorted(listener.waiting - listener.barred, key=lambda pk: (pk < first, pk))
    campaign, now = listener.campaign, timezone.now()
    with transaction.atomic():
        campaign.lock()
        shown = campaign.draws.filter(passed_by=None, shown_at__range=(now - SHOWN_FOR, now))
        shown.filter(shown_to=listener.user).update(shown_to=None, shown_at=None)
        taken = {draw.speaker.person_id for draw in shown.select_related("speaker")}
        for pk in people:
            if pk not in taken and (draw := draw_for(campaign.speakers.get(pk=pk))):
                draw.shown_to, draw.shown_at = listener.user, now
                draw.save()
                return draw
    return None


def credited_takes(speaker: Speaker) -> QuerySet[Recording]:
    return Recording.objects.filter(speaker__in=speaker.same_person(), credited_ms__gt=0)


def is_standing(draw: Draw) -> bool:
    """Return whether a draw's excerpts are still from the credited takes of its speaker."""
    drawn = {take for take, _ in draw.excerpts}
    return credited_takes(draw.speaker).filter(pk__in=drawn).count() == len(drawn)


@transaction.atomic
def pass_speaker(draw: Draw, user: User) -> None:
    """Mark as heard the takes that a draw was made from. Passing again changes nothing."""
    _lock_for(draw, user)
    if draw.passed_by_id:
        return
    if not is_standing(draw):
        message = f"A take of {draw.speaker} has changed since these excerpts were drawn."
        raise Conflict("stale", f"{message} They will be heard afresh.")
    takes = credited_takes(draw.speaker).filter(pk__in=draw.takes, heard=False)
    draw.takes, draw.passed_by = list(takes.values_list("pk", flat=True)), user
    _set_heard(draw, True, user, f"Heard and passed {draw.speaker}")
    _note_hearing(draw, user)


def note_rejection(
    user: User, recordings: Sequence[Recording], verdict: str, was_asked: bool, **_: Any
) -> None:
    """Count rejecting takes of a speaker who was shown to someone as hearing them, like a pass."""
    if verdict == Decision.Verdict.REJECT and not was_asked:  # Or it earns as a decision.
        theirs = Draw.objects.filter(speaker__in={take.speaker_id for take in recordings})
        for draw in theirs:
            is_open = draw.shown_to_id == user.pk and not draw.passed_by_id
            if is_open and any(take.pk in draw.takes for take in recordings):
                _note_hearing(draw, user)


def note_undo(user: User, recordings: Sequence[Recording], **_: Any) -> None:
    """Stop a hearing earning once the rejections that ended it have been taken back."""
    theirs = Draw.objects.filter(speaker__in={take.speaker_id for take in recordings})
    undone = Decision.objects.filter(user=user, verdict=Decision.Verdict.REJECT)
    for draw in theirs.filter(passed_by=None, work__isnull=False):
        if undone.filter(recording__in=recordings, made_at__gte=draw.drawn_at).exists():
            _note_unheard(draw, user)


@transaction.atomic
def undo_pass(draw: Draw, user: User) -> None:
    """Make the takes that a pass covered unheard again."""
    _lock_for(draw, user)
    if draw.passed_by_id not in (None, user.pk) and not is_coordinator(user, draw.campaign):
        raise NotAllowed("not_yours", "Only a coordinator can undo someone else's pass.")
    if draw.passed_by_id:
        _note_unheard(draw, user)
        draw.passed_by = None
        _set_heard(draw, False, user, f"Undid the pass of {draw.speaker}")


@transaction.atomic
def void_own_team_passes(speaker: Speaker) -> None:
    """Undo the passes that this person had from the volunteer whose team they have now joined."""
    speaker.campaign.lock()
    members = speaker.same_person()
    volunteers = members.exclude(team__volunteer=None).values("team__volunteer")
    for draw in Draw.objects.filter(speaker__in=members, passed_by__in=volunteers):
        draw.passed_by = None
        _set_heard(
            draw, False, None, f"{draw.speaker} joined the team of the reviewer who passed them"
        )


def forget_takes(person: Speaker, erased: Collection[int]) -> None:
    """Drop the times of speech that draws hold for these takes of one person."""
    for draw in Draw.objects.filter(speaker__in=person.same_person()):
        draw.excerpts = [[take, [] if take in erased else spans] for take, spans in draw.excerpts]
        draw.save(update_fields=["excerpts"])


def draw_for(person: Speaker) -> Draw | None:
    """Return a person's open draw, or a new one, or None if no take of theirs is unheard.

    Merged speakers are drawn from one at a time, so that a pass holds if they are parted again.
    """
    unheard = credited_takes(person).filter(heard=False).order_by("pk")
    unpassed = Draw.objects.filter(speaker__in=person.same_person(), passed_by=None)
    for draw in unpassed.order_by("-pk"):
        if is_standing(draw) and unheard.filter(pk=draw.excerpts[0][0]).exists():
            return draw
    by_speaker = unheard.values_list("speaker").annotate(ms=Sum("credited_ms")).order_by("-ms")
    if not (most := by_speaker.first()):
        return None
    takes = unheard.filter(speaker=most[0])
    rows = takes.values_list("pk", "measurement__figures__speech", "credited_ms")
    speech = {pk: spans or [[0, credited_ms / 1000]] for pk, spans, credited_ms in rows}
    drawn = excerpts.draw(speech, random.SystemRandom())
    return Draw(campaign=person.campaign, speaker_id=most[0], takes=list(speech), excerpts=drawn)


def _lock_for(draw: Draw, user: User) -> None:
    draw.campaign.lock()
    draw.refresh_from_db()
    listener = Listener(draw.campaign, user)
    if draw.speaker.person_id in listener.barred:
        raise NotAllowed("own_team", "Nobody passes themselves or their own team.")
    if not listener.draws().filter(pk=draw.pk).exists():
        raise NotAllowed("other_language", "This speaker is not in one of your languages.")


def _note_hearing(draw: Draw, user: User) -> None:
    """Record the work under the speaker's last take, so that it earns again only after new ones."""
    drawn = Q(received_at__lte=draw.drawn_at) | Q(pk__in=draw.takes)
    takes = Recording.objects.filter(drawn, speaker=draw.speaker_id)
    if last_take := max(takes.values_list("pk", flat=True), default=0):
        draw.work = work.note_hearing(draw.campaign, user, last_take)
        draw.save(update_fields=["work"])


def _note_unheard(draw: Draw, user: User) -> None:
    """Stop a draw's hearing earning, unless another pass or a rejection in that hearing stands."""
    hearing = list(Draw.objects.filter(speaker=draw.speaker_id, work=draw.work))
    first, last = min(it.drawn_at for it in hearing), max(it.drawn_at for it in hearing)
    earlier = Decision.objects.filter(user=user, made_at__lt=first).values("recording")
    rejections = decisions.not_undone().filter(
        user=user,
        verdict=Decision.Verdict.REJECT,
        made_at__gte=first,
        recording__speaker=draw.speaker_id,
        recording__received_at__lte=last,
    )
    paid_apart = work.decided_by(user).exclude(pk__in=earlier)
    is_passed = any(it.passed_by_id == user.pk for it in hearing if it != draw)
    if not is_passed and not rejections.exclude(recording__in=paid_apart).exists():
        work.note_unheard(user, draw.work)


def _set_heard(draw: Draw, heard: bool, user: User | None, summary: str) -> None:
    draw.save()
    takes = Recording.objects.filter(pk__in=draw.takes)
    takes.update(heard=heard)
    credit.settle(takes)
    audit_log.record(draw.campaign, user, audit_log.Kind.DECISION, f"{summary}.", draw.speaker)
