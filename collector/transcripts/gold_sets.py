"""Draws a gold set from people who were never in train, and says what that costs.

The sample is seeded and stratified. `stratum_quotas` and `pick` do that with no database.
"""

import hashlib
import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice, zip_longest
from operator import itemgetter
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum, Value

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
# With a plain False, Django writes NOT is_read, which SQLite cannot look up in an index.
DRAWABLE = Q(status=Recording.Status.ACCEPTED, is_read=Value(False))
# Recordings that are alike in language, speaker, source and any origin that they are grouped by,
# and so in one stratum: those values, then their clips and their milliseconds.
Holding = tuple[Any, ...]
Queue = list[tuple[bytes, Holding]]  # With their person's lot, and in its order.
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
    # In the order of the index, which then answers alone.
    fields = list(dict.fromkeys(["language", "speaker", "source", *map(strata.field_of, plan.by)]))
    clips = Sum(gold_clips.count_in_query(plan.clip_s), default=0) if plan.clip_s else Count("*")
    accepted = campaign.recordings.filter(DRAWABLE).values_list(*fields)
    rows = accepted.annotate(clips=clips, ms=Sum("duration_ms", default=0)).order_by()
    every = [row for row in rows if row[1] or row[2]]
    if not (queues := _stratified(plan, fields, every)):
        raise Refusal("too_few", "No accepted recording is by someone who was never in train.")
    sizes = {group: sum(holding[-2] for _, holding in queue) for group, queue in queues.items()}
    quotas = stratum_quotas(sizes, plan.size, plan.minimum)
    people = len({row[1:3] for row in every})
    each = plan.per_speaker or math.ceil(plan.size / max(people * held_out.SHARES["test"], 1))

    first = [it for group, n in quotas.items() for it in _likely_needed(queues[group], n, each)]
    known = _clips_of(plan, fields, first)

    def clips_of(person: list[Holding]) -> list[Passage]:
        if person[0][:-2] not in known:  # Some of the others' clips had no speech.
            known.update(_clips_of(plan, fields, person))
        return [clip for holding in person for clip in known[holding[:-2]]]

    picked = {
        group: pick(map(clips_of, _people(queues[group])), wanted, each, plan.seed)
        for group, wanted in quotas.items()
    }
    if not (chosen := sorted(clip for some in picked.values() for clip in some)):
        raise Refusal("too_few", "No clip of that length has speech. Choose shorter clips.")
    table = [(group, n, len(picked[group])) for group, n in sizes.items()]
    return Sample(chosen, table, each, sum(row[-1] for row in every))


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


def pick(speakers: Iterable[Sequence[Clip]], wanted: int, each: int, seed: int) -> list[Clip]:
    """Take `each` clips from one speaker after another, and go round again if that is too few."""
    picked: list[Clip] = []
    rest: list[list[Clip]] = []
    for theirs in speakers if wanted else ():
        clips = sorted(theirs, key=partial(_lot, seed))
        picked += clips[:each]
        rest.append(clips[each:])
        if len(picked) >= wanted:
            return picked[:wanted]
    later = (clip for turn in zip_longest(*rest) for clip in turn if clip is not None)
    return [*picked, *islice(later, wanted - len(picked))]


def _lot(seed: int, name: object) -> bytes:
    """Return a key for sorting. Unlike a shuffle, it is the same in any order and any Python."""
    return hashlib.sha256(f"{seed}:{name}".encode()).digest()


def _stratified(plan: GoldSet, fields: list[str], holdings: list[Holding]) -> dict[str, Queue]:
    """Return each group's queue, without anyone who was ever in train."""
    speakers, sources = held_out.ever_in_train(plan.campaign)
    free = [it for it in holdings if (it[1] not in speakers if it[1] else it[2] not in sources)]
    answers = []
    for key in sorted(plan.by):
        values = map(itemgetter(fields.index(strata.field_of(key))), free)
        answers.append(map(strata.grouping(plan.campaign, key), values))
    labels = map(" · ".join, zip(*answers, strict=True)) if answers else ["Everyone"] * len(free)
    person_of = voice_groups.group_linked(voice_groups.linked_pairs(plan.campaign))
    groups: dict[str, Queue] = defaultdict(list)
    for holding, group in zip(free, labels, strict=True):
        speaker = holding[1]
        person = f"p{person_of.get(speaker, speaker)}" if speaker else f"s{holding[2]}"
        groups[group].append((_lot(plan.seed, person), holding))
    return {group: sorted(groups[group], key=itemgetter(0)) for group in sorted(groups)}


def _people(queue: Queue) -> Iterator[list[Holding]]:
    for _same_lot, theirs in groupby(queue, itemgetter(0)):
        yield [holding for _, holding in theirs]


def _likely_needed(queue: Queue, wanted: int, each: int) -> Iterator[Holding]:
    """Yield the holdings that `pick` will reach, if every clip has speech."""
    for person in _people(queue):
        if wanted <= 0:
            return
        wanted -= min(sum(holding[-2] for holding in person), each)
        yield from person


def _clips_of(
    plan: GoldSet, fields: list[str], holdings: list[Holding]
) -> dict[tuple, list[Passage]]:
    """Return the clips of these holdings, by the values of their fields."""
    clips: dict[tuple, list[Passage]] = {holding[:-2]: [] for holding in holdings}
    speakers = {holding[1] for holding in holdings if holding[1]}
    sources = {holding[2] for holding in holdings if not holding[1]}
    found = plan.campaign.recordings.filter(DRAWABLE, language__in={it[0] for it in holdings})
    clip_s, long = plan.clip_s, {}
    for theirs in Q(speaker__in=speakers), Q(speaker=None, source__in=sources):
        for row in found.filter(theirs).values_list("pk", "duration_ms", *fields):
            if (own := clips.get(row[2:])) is None:
                continue
            if clip_s and gold_clips.count(row[1] or 0, clip_s) > 1:
                long[row[0]] = own
            else:
                own.append(Passage(row[0]))
    for clip in _cut_up(list(long), clip_s) if clip_s else ():
        long[clip.recording].append(clip)
    return clips


def _cut_up(pks: list[int], clip_s: int) -> Iterator[Passage]:
    for start in range(0, len(pks), BATCH):
        some = Recording.objects.filter(pk__in=pks[start : start + BATCH])
        rows = some.values_list("pk", "duration_ms", "measurement__figures")
        for pk, duration_ms, figures in rows.iterator(100):
            yield from gold_clips.cut(
                pk, duration_ms or 0, (figures or {}).get("speech", []), clip_s
            )
