"""Draws a gold set from people who were never in train, and says what that costs.

The sample is seeded and stratified. `stratum_quotas` and `pick` do that with no database.
"""

import hashlib
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet, Sum

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.checks import voice_groups
from collector.core.refusals import Conflict, Refusal
from collector.recordings.models import Recording
from collector.transcripts import gold_clips, held_out, strata
from collector.transcripts.gold_clips import Passage
from collector.transcripts.models import GoldClip, GoldSet

BATCH = 30_000
USUAL_PERCENT = 100 * (held_out.SHARES["dev"] + held_out.SHARES["test"])
Held = TypeVar("Held")  # What `pick` is given for a speaker, to find their clips by.
Clip = TypeVar("Clip")


@dataclass(frozen=True)
class Sample:
    """The clips that a gold set would hold, and how they were shared among its groups."""

    clips: list[Passage]
    strata: list[tuple[str, int, int]]  # Group, clips that could be drawn, and those drawn.
    per_speaker: int
    campaign_ms: int

    @property
    def pks(self) -> list[int]:
        return sorted({clip.recording for clip in self.clips})


@dataclass(frozen=True)
class Cost:
    """All that a gold set keeps out of train: its clips, and the rest of their speakers' audio."""

    speakers: int
    sources: int
    ms: int


def sample(plan: GoldSet) -> Sample:
    """Return what an unsaved gold set would hold.

    Unless it sets `per_speaker`, it aims at the share of people that the test split gets.
    """
    campaign = plan.campaign
    if unknown := set(plan.by) - strata.dimensions(campaign).keys():
        raise Refusal("invalid", f"“{min(unknown)}” is not a profile question with choices.")
    accepted = campaign.recordings.filter(status=Recording.Status.ACCEPTED, is_read=False)
    known = accepted.exclude(speaker=None, source=None)
    # Recordings that share all of these are in one stratum, so the first can stand for the rest.
    alike = ["speaker", "source", *strata.own_fields(plan.by)]
    clips = Sum(gold_clips.count_in_query(plan.clip_s), default=0) if plan.clip_s else Count("pk")
    figures = {"first": Min("pk"), "clips": clips, "ms": Sum("duration_ms")}
    every = list(known.values_list(*alike).annotate(**figures).order_by())
    trained = _trained_on(campaign, [first for *_, first, _count, _ms in every])
    kinds = [(*kind, first, count) for *kind, first, count, _ms in every if first not in trained]
    if not kinds:
        raise Refusal("too_few", "No accepted recording is by someone who was never in train.")
    group_of = _group_labels(plan, [first for *_, first, _count in kinds])
    person_of = voice_groups.group_linked(voice_groups.linked_pairs(campaign))
    sizes: Counter[str] = Counter()
    groups: dict[str, dict[str, list[tuple]]] = defaultdict(lambda: defaultdict(list))
    for *kind, first, count in kinds:
        person = f"p{person_of.get(kind[0], kind[0])}" if kind[0] else f"s{kind[1]}"
        sizes[group_of[first]] += count
        groups[group_of[first]][person].append(tuple(kind))
    sizes = Counter(dict(sorted(sizes.items())))
    quotas = stratum_quotas(sizes, plan.size, plan.minimum)
    people = len({kind[:2] for kind in every})
    each = plan.per_speaker or math.ceil(plan.size / max(people * held_out.SHARES["test"], 1))

    def clips_of(kinds: list[tuple]) -> list[Passage]:
        speakers = [kind[0] for kind in kinds if kind[0]]
        theirs = Q(speaker__in=speakers) if speakers else Q(source=kinds[0][1])
        found = Recording.objects.filter(theirs, status=Recording.Status.ACCEPTED, is_read=False)
        pks = [row[0] for row in found.values_list("pk", *alike) if row[1:] in kinds]
        return list(_cut_up(pks, plan.clip_s) if plan.clip_s else map(Passage, pks))

    picked = {
        group: pick(groups[group], clips_of, wanted, each, plan.seed)
        for group, wanted in quotas.items()
    }
    if not (chosen := sorted(clip for some in picked.values() for clip in some)):
        raise Refusal("too_few", "No clip of that length has speech. Choose shorter clips.")
    table = [(group, n, len(picked[group])) for group, n in sizes.items()]
    return Sample(chosen, table, each, sum(ms or 0 for *_, ms in every))


def draw(plan: GoldSet, by: User | None) -> GoldSet:
    """Sample a gold set and save it. Refuse if a release or a withdrawal changed it meanwhile."""
    campaign, drawn = plan.campaign, sample(plan)
    with transaction.atomic():
        campaign.lock()
        if campaign.gold_sets.filter(name=plan.name).exists():
            raise Conflict("exists", f"There is already a gold set called “{plan.name}”.")
        still = Recording.objects.filter(pk__in=drawn.pks).exclude(held_out.trained_on(campaign))
        if still.count() != len(drawn.pks):
            raise Conflict("changed", "A release or a withdrawal changed the sample. Draw again.")
        plan.strata, plan.per_speaker, plan.size = drawn.strata, drawn.per_speaker, len(drawn.clips)
        plan.save()
        GoldClip.objects.bulk_create(
            GoldClip(
                gold_set=plan, recording_id=pk, start_ms=start if end else None, end_ms=end or None
            )
            for pk, start, end in drawn.clips
        )
        summary = f"Drew the gold set {plan.name}: {plan.size:,} clips, seed {plan.seed}."
        audit_log.record(campaign, by, audit_log.Kind.CAMPAIGN, summary)
    return plan


def cost(campaign: Campaign, clips: QuerySet[Recording]) -> Cost:
    """Count the speakers, sources and audio that these clips keep out of train."""
    kept = Recording.objects.filter(held_out.by_same_people(campaign, clips))
    accepted = Q(status=Recording.Status.ACCEPTED)
    return Cost(
        **kept.aggregate(
            speakers=Count("speaker", distinct=True),
            sources=Count("source", distinct=True, filter=Q(speaker=None)),
            ms=Sum("duration_ms", filter=accepted, default=0),
        )
    )


def recordings_of(gold_set: GoldSet) -> QuerySet[Recording]:
    """Return the recordings that the set has clips of, less those that are now rejected."""
    return Recording.objects.filter(pk__in=gold_clips.standing(gold_set).values("recording"))


def tainted(gold_set: GoldSet) -> QuerySet[Recording]:
    """Return the recordings whose speaker has since been linked to someone who was in train."""
    return recordings_of(gold_set).filter(held_out.trained_on(gold_set.campaign))


def stratum_quotas(sizes: Mapping[str, int], wanted: int, minimum: int) -> dict[str, int]:
    """Share `wanted` among the groups in proportion to their sizes.

    Each group gets at least `minimum`, or all that it has.
    """
    if wanted > (available := sum(sizes.values())):
        raise Refusal("too_few", f"Only {available:,} clips can go into a gold set.")
    given = {group: min(minimum, size) for group, size in sizes.items()}
    if (least := sum(given.values())) > wanted:
        raise Refusal(
            "too_small",
            f"At least {minimum:,} from each of {len(sizes):,} groups makes {least:,} clips. "
            "Draw more, lower the minimum, or group by fewer questions.",
        )

    def claim(group: str) -> tuple[float, str]:  # Sainte-Laguë's method.
        return (given[group] + 0.5) / sizes[group], group

    claims = sorted(claim(group) for group in sizes if given[group] < sizes[group])
    for _ in range(wanted - least):
        _share, group = heapq.heappop(claims)
        given[group] += 1
        if given[group] < sizes[group]:
            heapq.heappush(claims, claim(group))
    return given


def pick(
    speakers: Mapping[str, Held],
    clips_of: Callable[[Held], Sequence[Clip]],
    wanted: int,
    each: int,
    seed: int,
) -> list[Clip]:
    """Take `each` clips from one speaker after another, and go round again if that is too few."""

    def lot(name: object) -> bytes:  # Unlike a shuffle, the same in any order and any Python.
        return hashlib.sha256(f"{seed}:{name}".encode()).digest()

    picked: list[Clip] = []
    later: list[tuple[int, int, Clip]] = []
    for place, speaker in enumerate(sorted(speakers, key=lot)):
        if len(picked) >= wanted:
            break
        clips = sorted(clips_of(speakers[speaker]), key=lot)
        picked += clips[:each]
        later += [(turn, place, clip) for turn, clip in enumerate(clips[each:])]
    return [*picked, *(clip for _turn, _place, clip in sorted(later))][:wanted]


def _cut_up(pks: list[int], clip_s: int) -> Iterator[Passage]:
    for some in _in_batches(pks):
        rows = some.values_list("pk", "duration_ms", "measurement__figures")
        for pk, duration_ms, figures in rows.iterator(100):
            yield from gold_clips.cut(
                pk, duration_ms or 0, (figures or {}).get("speech", []), clip_s
            )


def _trained_on(campaign: Campaign, pks: list[int]) -> set[int]:
    """Return those of these recordings whose speaker or source was ever in train."""
    # By exclusion: given both lists to match, SQLite tries every pair of them.
    others = [some.exclude(held_out.trained_on(campaign)) for some in _in_batches(pks)]
    return set(pks).difference(*(some.values_list("pk", flat=True) for some in others))


def _group_labels(plan: GoldSet, pks: list[int]) -> dict[int, str]:
    """Return each recording's stratum: its answers to the plan's questions, joined."""
    groups = dict.fromkeys(pks, strata.UNKNOWN if plan.by else "Everyone")
    for some in _in_batches(pks):
        answers = [strata.groups_of(plan.campaign, some, key) for key in sorted(plan.by)]
        for pk in answers[0] if answers else ():
            groups[pk] = " · ".join(each.get(pk, strata.UNKNOWN) for each in answers)
    return groups


def _in_batches(pks: list[int]) -> Iterator[QuerySet[Recording]]:
    for start in range(0, len(pks), BATCH):
        yield Recording.objects.filter(pk__in=pks[start : start + BATCH])
