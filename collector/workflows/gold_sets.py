"""Draws a gold set from people who were never in train, and says what that costs."""

import math
from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum

from accounts.models import User
from collector.campaigns import audit
from collector.campaigns.models import Campaign
from collector.corpus import splits
from collector.recordings.models import Recording
from collector.refusals import Conflict, Refusal
from collector.transcripts import held_out, sampling, strata
from collector.transcripts.models import GoldClip, GoldSet

USUAL_PERCENT = 100 * (splits.SHARES["dev"] + splits.SHARES["test"])


@dataclass(frozen=True)
class Sample:
    pks: list[int]
    strata: list[tuple[str, int, int]]  # Group, recordings that could be drawn, and those drawn.
    per_speaker: int


@dataclass(frozen=True)
class Cost:
    """All that is kept out of train: not only the clips, but the rest of their speakers' audio."""

    speakers: int
    sources: int
    ms: int


def sample(plan: GoldSet) -> Sample:
    """What an unsaved gold set would hold. By default it fits test's share of people."""
    campaign = plan.campaign
    if unknown := set(plan.by) - strata.dimensions(campaign).keys():
        raise Refusal("invalid", f"“{min(unknown)}” is not a profile question with choices.")
    known = _accepted(campaign).exclude(speaker=None, source=None)
    eligible = known.exclude(held_out.trained_on(campaign))
    rows = list(eligible.values_list("pk", "speaker", "source"))
    if not rows:
        raise Refusal("too_few", "No accepted recording is by someone who was never in train.")
    answers = [strata.groups_of(campaign, eligible, key) for key in sorted(plan.by)]
    person_of = held_out.people(held_out.links(campaign))
    groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for pk, speaker, source in rows:
        group = " · ".join(answer.get(pk, strata.UNKNOWN) for answer in answers) or "Everyone"
        groups[group][f"p{person_of.get(speaker, speaker)}" if speaker else f"s{source}"].append(pk)
    sizes = {group: sum(map(len, groups[group].values())) for group in sorted(groups)}
    quotas = sampling.quotas(sizes, plan.size, plan.minimum)
    people = known.values("speaker", "source").distinct().count()
    each = plan.per_speaker or math.ceil(plan.size / max(people * splits.SHARES["test"], 1))
    pks = [pk for g, n in quotas.items() for pk in sampling.pick(groups[g], n, each, plan.seed)]
    return Sample(sorted(pks), [(group, n, quotas[group]) for group, n in sizes.items()], each)


def draw(plan: GoldSet, by: User | None) -> GoldSet:
    campaign, drawn = plan.campaign, sample(plan)
    with transaction.atomic():
        campaign.lock()
        if campaign.gold_sets.filter(name=plan.name).exists():
            raise Conflict("exists", f"There is already a gold set called “{plan.name}”.")
        still = Recording.objects.filter(pk__in=drawn.pks).exclude(held_out.trained_on(campaign))
        if still.count() != len(drawn.pks):
            raise Conflict("changed", "A release or a withdrawal changed the sample. Draw again.")
        plan.strata, plan.per_speaker = drawn.strata, drawn.per_speaker
        plan.save()
        GoldClip.objects.bulk_create(GoldClip(gold_set=plan, recording_id=pk) for pk in drawn.pks)
        summary = f"Drew the gold set {plan.name}: {plan.size:,} recordings, seed {plan.seed}."
        audit.record(campaign, by, audit.Kind.CAMPAIGN, summary)
    return plan


def cost(campaign: Campaign, clips: QuerySet[Recording]) -> Cost:
    kept = Recording.objects.filter(held_out.of_the_same_people(campaign, clips))
    accepted = Q(status=Recording.Status.ACCEPTED)
    return Cost(
        **kept.aggregate(
            speakers=Count("speaker", distinct=True),
            sources=Count("source", distinct=True, filter=Q(speaker=None)),
            ms=Sum("duration_ms", filter=accepted, default=0),
        )
    )


def percent_of_campaign(campaign: Campaign, kept: Cost) -> float:
    return 100 * kept.ms / (_accepted(campaign).aggregate(ms=Sum("duration_ms"))["ms"] or 1)


def recordings_of(gold_set: GoldSet) -> QuerySet[Recording]:
    return Recording.objects.filter(gold_clips__gold_set=gold_set)


def tainted(gold_set: GoldSet) -> QuerySet[Recording]:
    """Clips whose speaker has since been linked to someone who was in train."""
    return recordings_of(gold_set).filter(held_out.trained_on(gold_set.campaign))


def _accepted(campaign: Campaign) -> QuerySet[Recording]:
    return campaign.recordings.filter(status=Recording.Status.ACCEPTED)
