"""Hands recordings out to be transcribed, and moves that work between people.

A transcript's text and revisions always stay when it moves.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.utils import timezone

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign, Role
from collector.checks.models import Draft
from collector.core.refusals import Conflict, Refusal
from collector.jobs import queue
from collector.recordings.models import Flag, Recording
from collector.review import objections
from collector.review.reviewer import Reviewer
from collector.transcripts import drafts, parts, skips
from collector.transcripts.access import IN_HAND
from collector.transcripts.jobs import DRAW_WAVEFORM
from collector.transcripts.models import Batch, GoldSet, Revision, Transcript
from collector.transcripts.parts import Spans

State = Transcript.State
RECORDINGS, MINUTES = "recordings", "minutes"
OLDEST, LEAST_CERTAIN = "oldest", "least_certain"
LONG_MS = 120_000
READ_AHEAD = 200
FIELDS = ("pk", "speaker", "language", "duration_ms")  # Of a recording, as `Work` takes them.


class Work(NamedTuple):
    """A recording that can be handed out."""

    pk: int
    speaker: int | None
    language: str
    duration_ms: int
    spans: Spans | None  # All that its transcript is to cover.
    done_ms: int = 0  # Of that, what is already verified.

    @property
    def spans_ms(self) -> int | None:
        return parts.length_ms(self.spans) if self.spans else None


@dataclass
class Share:
    """The recordings dealt to one person so far."""

    person: Reviewer
    skipped: set[int]
    work: list[Work] = field(default_factory=list)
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
    campaign: Campaign,
    by: User | None,
    people: Sequence[User],
    amount: int,
    unit: str,
    *only: Q,
    gold: GoldSet | None = None,
    order: str = OLDEST,
    the_rest: bool = False,
) -> list[Batch]:
    """Give each person a batch of `amount` recordings or minutes, or as near as is left.

    Work that was taken back goes first. `only` narrows the recordings, and `gold` narrows them to
    its clips. With `the_rest`, only recordings that were handed out in parts go, and go whole.
    """
    campaign.lock()
    accepted = campaign.recordings.filter(*only, status=Recording.Status.ACCEPTED)
    accepted = accepted.exclude(objections.exists_for("pk")).filter(duration_ms__gt=0)
    # A sentence is its own text, so nobody is paid to type it unless it seems misread.
    misread = Flag.objects.filter(recording=OuterRef("pk"), name="misread")
    accepted = accepted.filter(Q(is_read=False) | Exists(misread))
    if gold:
        accepted = accepted.filter(pk__in=gold.clips.values("recording"))
    skipped = skips.standing(campaign).values_list("transcript", flat=True)
    shares = [Share(Reviewer(campaign, user), set(skipped.filter(user=user))) for user in people]
    if all(share.person.languages for share in shares):
        accepted = accepted.filter(language__in={c for it in shares for c in it.person.languages})
    wanted = _clips_of(gold) if gold and not the_rest else {}
    _deal(_available(campaign, accepted, order, wanted, the_rest), shares, amount, unit)
    if not any(share.work for share in shares):
        raise Refusal(
            "nothing_left",
            "No accepted recording that matches is left to hand out. Nobody is given their own "
            "takes, their team's, a language that is not theirs, what they skipped, or more of "
            "one that is being worked on.",
        )
    return [_create_batch(campaign, by, share) for share in shares if share.work]


@transaction.atomic
def reassign(by: Reviewer, transcripts: QuerySet[Transcript], to: User | None) -> str:
    """Give the unfinished transcripts to someone else, and say what was done.

    With nobody to go to, they wait for the next batch.
    """
    by.campaign.lock()
    unfinished = transcripts.filter(state__in=IN_HAND).exclude(transcriber=to)
    theirs = Reviewer(by.campaign, to).workable("recording__") if to else Q()
    stayed = unfinished.exclude(theirs).count() if to else 0
    allowed = unfinished.filter(theirs).values("pk")
    # The state is tested on the row itself, so that a submission at this moment wins.
    still = Transcript.objects.filter(pk__in=allowed, state__in=IN_HAND)
    moved = _update_transcripts(still, transcriber=to, checker=None)
    why = f" {to} may not have their own takes, their team's, or another language than theirs"
    why = f"{why}: {stayed:,} stayed." if stayed else ""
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
def offer_again(by: Reviewer, transcripts: QuerySet[Transcript]) -> str:
    """Let the people who skipped these transcripts be given them again, and say what was done."""
    by.campaign.lock()
    standing = skips.standing(by.campaign).filter(transcript__in=transcripts)
    if not (count := standing.values("transcript").distinct().count()):
        raise Conflict("not_skipped", "Nobody has skipped that.")
    standing.update(lifted=True)
    return _logged(by, f"Whoever skipped it can be given it again: {_count_text(count)}.")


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


def _clips_of(gold: GoldSet) -> dict[int, Spans | None]:
    """Return the parts of each recording that a gold set needs. None is the whole."""
    clips: dict[int, list[Any]] = defaultdict(list)
    for pk, *span in gold.clips.values_list("recording", "start_ms", "end_ms"):
        clips[pk].append(span)
    return {pk: None if [None, None] in all_ else parts.joined(all_) for pk, all_ in clips.items()}


def _available(
    campaign: Campaign,
    accepted: QuerySet[Recording],
    order: str,
    wanted: dict[int, Spans | None],
    the_rest: bool,
) -> Iterator[Work]:
    """Yield what nobody holds: work that was taken back, verified parts to widen, then the new."""
    first = [F("draft__confidence").asc(nulls_last=True)] if order == LEAST_CERTAIN else []
    ordered = accepted.order_by(*first, "received_at", "pk")
    rows: Any = ordered.values_list(*FIELDS)
    in_parts = campaign.transcripts.filter(spans_ms__isnull=False)
    taken_back = (in_parts if the_rest else campaign.transcripts).filter(transcriber=None)

    def begun(transcripts: QuerySet[Transcript]) -> Iterator[tuple[Work, Spans | None]]:
        had = dict(transcripts.filter(spans_ms__isnull=False).values_list("pk", "spans"))
        for pk, speaker, language, duration_ms in rows.filter(pk__in=transcripts.values("pk")):
            old, more = had.get(pk), None if the_rest else wanted.get(pk, [])
            spans = None if old is None or more is None else parts.joined(old + more)
            yield Work(pk, speaker, language, duration_ms, spans), old

    yield from (work for work, _old in begun(taken_back))
    if wanted or the_rest:
        for work, old in begun(in_parts.filter(state=State.VERIFIED)):
            if old and (work.spans is None or parts.without(work.spans, old)):
                yield work._replace(done_ms=parts.length_ms(old))
    if not the_rest:
        # A gold set is small enough to sort.
        new = _by_confidence(accepted) if first and not wanted else [rows.filter(transcript=None)]
        for some in new:
            for pk, speaker, language, duration_ms in some.iterator(READ_AHEAD):
                yield Work(pk, speaker, language, duration_ms, wanted.get(pk))


def _by_confidence(accepted: QuerySet[Recording]) -> list[Any]:
    """Return queries for the new recordings, least certain first, that need not sort them all."""
    new = accepted.filter(transcript=None)
    # From the drafts, whose index is in this order.
    rated = Draft.objects.filter(Exists(new.filter(pk=OuterRef("pk"))), confidence__isnull=False)
    rated, unrated = rated.order_by("confidence", "pk"), new.filter(draft__confidence=None)
    return [
        rated.values_list("pk", *(f"recording__{field}" for field in FIELDS[1:])),
        unrated.order_by("received_at", "pk").values_list(*FIELDS),
    ]


def _deal(available: Iterable[Work], shares: list[Share], amount: int, unit: str) -> None:
    """Add each recording to the lightest share that may have it, until all are full."""
    full, unfilled = amount * 60_000 if unit == MINUTES else amount, list(shares)
    for work in available:
        allowed = [
            it
            for it in unfilled
            if it.person.may_work_on(work.speaker, work.language) and work.pk not in it.skipped
        ]
        if allowed:
            share = min(allowed, key=lambda each: each.load)
            share.work.append(work)
            share.load += (
                (work.spans_ms or work.duration_ms) - work.done_ms if unit == MINUTES else 1
            )
            if not (unfilled := [each for each in unfilled if each.load < full]):
                return


def _create_batch(campaign: Campaign, by: User | None, share: Share) -> Batch:
    """Store a share as a batch, and queue the waveforms of its long recordings."""
    name = f"Batch {campaign.transcript_batches.count() + 1}"
    batch = campaign.transcript_batches.create(name=name)
    begun = Transcript.objects.filter(pk__in=[work.pk for work in share.work])
    old_spans, new = dict(begun.values_list("pk", "spans")), []
    for place, work in enumerate(share.work):
        fields: dict[str, Any] = {"transcriber": share.person.user, "batch": batch, "place": place}
        fields |= {"spans": work.spans, "spans_ms": work.spans_ms}
        if work.pk not in old_spans:
            new.append(Transcript(recording_id=work.pk, campaign=campaign, **fields))
        else:
            if work.spans != old_spans[work.pk]:
                fields |= _widening(work)
            _update_transcripts(Transcript.objects.filter(pk=work.pk), **fields)
        if work.duration_ms > LONG_MS:
            queue.enqueue(DRAW_WAVEFORM, work.pk)
    Transcript.objects.bulk_create(new)
    summary = (
        f"Handed {name} to {share.person.user} to transcribe. Recordings: {len(share.work):,}."
    )
    audit_log.record(campaign, by, audit_log.Kind.CAMPAIGN, summary)
    return batch


def _widening(work: Work) -> dict[str, Any]:
    """Return the changes that give a transcript wider spans. Every row that it has stays."""
    transcript: Any = Transcript.objects.select_for_update().get(pk=work.pk)
    if not transcript.revisions.exists():
        return {}  # It opens on the newest draft.
    document, baseline = drafts.widened(
        transcript.document, transcript.baseline, transcript.recording, transcript.spans, work.spans
    )
    return {
        "state": State.ASSIGNED if transcript.state == State.VERIFIED else transcript.state,
        "checker": None,
        "baseline": baseline,
        "document": document,
    }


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
