"""Counts how far the transcripts are, and how each person and each model is getting on."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from accounts.models import User
from collector.campaigns.models import Campaign, Role
from collector.campaigns.roles import campaigns_of
from collector.recordings.models import Recording
from collector.review.reviewer import Reviewer, unindexed_campaign_filter
from collector.transcripts import access
from collector.transcripts.access import IN_HAND
from collector.transcripts.models import AUDIO_MS, Batch, Revision, Transcript

Action, State = Revision.Action, Transcript.State
RECENT = 100


@dataclass(frozen=True)
class Pace:
    """Minutes of audio finished in an hour of work, and the percentage of words edited."""

    minutes_an_hour: float | None = None
    edit_percent: float | None = None


@dataclass
class Person:
    """One person's work as a transcriber and as a checker."""

    user: User
    has_role: bool
    written: Counter[str]  # By state.
    checked: Counter[str]
    barred: int  # Unfinished, and by a speaker or in a language that is no longer theirs.
    writing: Pace
    checking: Pace

    @property
    def in_hand(self) -> int:
        return sum(self.written[state] for state in IN_HAND)

    @property
    def checks_begun(self) -> int:
        return self.checked.total() - self.checked[State.VERIFIED]


@dataclass(frozen=True)
class Drafter:
    """The transcribers' work on one model's drafts."""

    model: str  # Empty for work with no draft.
    submitted: int
    pace: Pace


@dataclass
class BatchProgress:
    batch: Batch
    states: Counter[str] = field(default_factory=Counter)
    holders: set[str] = field(default_factory=set)
    ms: int = 0

    @property
    def unfinished(self) -> int:
        return sum(self.states[state] for state in IN_HAND)


def verified_ms(campaign: Campaign) -> int:
    verified = access.current(campaign).filter(state=State.VERIFIED)
    return verified.aggregate(ms=Sum(AUDIO_MS, default=0))["ms"]


def states_and_people(campaign: Campaign) -> tuple[Counter[str], list[Person]]:
    """Return the count of transcripts by state, and the progress of everyone who has any.

    Work with no holder counts under "taken_back".
    """
    states: Counter[str] = Counter()
    written: dict[int, Counter[str]] = defaultdict(Counter)
    checked: dict[int, Counter[str]] = defaultdict(Counter)
    transcripts = access.current(campaign)
    rows = transcripts.values_list("state", "transcriber", "checker")
    for state, transcriber, checker, count in rows.annotate(Count("pk")):
        states[state if transcriber else "taken_back"] += count
        written[transcriber][state] += count
        checked[checker][state] += count
    lapsed = transcripts.filter(access.unclaimed(), state=State.SUBMITTED).exclude(checker=None)
    for checker in lapsed.values_list("checker", flat=True):
        checked[checker][State.SUBMITTED] -= 1
    users = User.objects.filter(pk__in=[*written, *checked]).order_by("name", "email")
    return states, [_person(campaign, each, written[each.pk], checked[each.pk]) for each in users]


def by_model(campaign: Campaign) -> list[Drafter]:
    """Return the edit rate and pace on each model's drafts, the most used first."""
    submitted = access.current(campaign).filter(draft_model__isnull=False)
    counts = submitted.values_list("draft_model").annotate(count=Count("pk"))
    found = []
    for model, count in counts.order_by("-count", "draft_model"):
        latest = submitted.filter(draft_model=model).order_by("-changed_at").values("pk")[:RECENT]
        finished = Revision.objects.filter(transcript__in=latest, action=Action.SUBMIT)
        found.append(Drafter(model or "", count, _pace(finished, Q())))
    return found


def batch_progress(batches: list[Batch], transcripts: QuerySet[Transcript]) -> list[BatchProgress]:
    """Return the progress of each batch, counting only these transcripts."""
    found = {batch.pk: BatchProgress(batch) for batch in batches}
    rows = transcripts.filter(batch__in=found).values_list("batch", "state", "transcriber")
    counted = list(rows.annotate(Count("pk"), ms=Sum(AUDIO_MS, default=0)))
    users = User.objects.in_bulk({row[2] for row in counted} - {None})
    for batch, state, holder, count, ms in counted:
        found[batch].states[state] += count
        found[batch].ms += ms
        found[batch].holders.add(str(users.get(holder, "Nobody")))
    return list(found.values())


def _person(campaign: Campaign, user: User, written: Counter[str], checked: Counter[str]) -> Person:
    role = campaigns_of(user, Role.Kind.REVIEWER).filter(pk=campaign.pk)
    barred = access.current(campaign).filter(
        ~Reviewer(campaign, user).workable("recording__"), transcriber=user, state__in=IN_HAND
    )
    return Person(
        user,
        user.is_active and role.exists(),
        written,
        checked,
        barred.count(),
        _own_pace(campaign, user, [Action.SUBMIT]),
        _own_pace(campaign, user, [Action.APPROVE, Action.CORRECT]),
    )


def _own_pace(campaign: Campaign, user: User, actions: list[str]) -> Pace:
    """Measure a person's pace over the latest transcripts that they finished with these actions."""
    ours = unindexed_campaign_filter("transcript__campaign", campaign)
    finished = Revision.objects.filter(ours, author=user, action__in=actions)
    finished = finished.exclude(transcript__recording__status=Recording.Status.REJECTED)
    latest = Revision.objects.filter(pk__in=finished.order_by("-pk").values("pk")[:RECENT])
    return _pace(latest, Q(author=user))


def _pace(finished: QuerySet[Revision], whose: Q) -> Pace:
    """Measure the transcripts that these revisions finished, by the time that `whose` matches.

    One that was returned counts once, with all of its time.
    """
    same = Q(transcript=OuterRef("transcript"), is_check=OuterRef("is_check"))
    sittings = Revision.objects.filter(same).values("transcript").order_by()
    spent = sittings.annotate(ms=Sum("active_ms", filter=whose or None)).values("ms")
    covered = Coalesce("spans_ms", "transcript__recording__duration_ms")
    rows = finished.values_list("transcript", covered, Subquery(spent), "words", "word_edits")
    each = {pk: figures for pk, *figures in rows.order_by("pk")}.values()
    audio_ms = sum(audio for audio, work, _words, _edits in each if work)
    work_ms, words, edits = (sum(figures[place] for figures in each) for place in (1, 2, 3))
    return Pace(
        60 * audio_ms / work_ms if work_ms else None, 100 * edits / words if words else None
    )
