"""Decides whose speech a model learns from, and who is held out to score it.

A model learns one language. People keep the split that a release, a gold set or a model of any
language gave them. The others get one as in a release.
"""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from collector.campaigns.models import Campaign
from collector.checks.voice_groups import group_linked, linked_pairs
from collector.corpus import texts
from collector.corpus.selection import releasable
from collector.recordings.models import Recording
from collector.releases import sentence_splits, splits
from collector.releases.models import Voice
from collector.transcripts import gold_clips, held_out
from collector.transcripts.gold_clips import Passage

FEWEST_TO_SPARE_ONE = 3


@dataclass
class Group:
    """The people on one side, with their recordings that have text."""

    people: set[int] = field(default_factory=set)
    sources: set[int] = field(default_factory=set)  # Of recordings with no known speaker.
    recordings: int = 0
    ms: int = 0

    @property
    def minutes(self) -> float:
        return self.ms / 60_000

    def sizes(self) -> dict[str, float]:
        counts = {"people": len(self.people), "sources": len(self.sources)}
        return {**counts, "recordings": self.recordings, "minutes": self.minutes}


@dataclass(frozen=True)
class Sides:
    learnt: Group
    held_out: Group
    newcomers: dict[int, str]  # The split of each speaker who has none yet.
    newly_in_train: int  # People.

    def sizes(self) -> dict[str, Any]:
        """Return the counts alone, which name nobody."""
        groups = {"learnt": self.learnt.sizes(), "held_out": self.held_out.sizes()}
        return {**groups, "newly_in_train": self.newly_in_train}


def learnable(campaign: Campaign, language: str) -> QuerySet[Recording]:
    """Select a language's recordings with text, by people whom nothing keeps from training."""
    with_text = releasable(campaign).filter(texts.BY_A_PERSON, language=language)
    free = with_text.exclude(held_out.kept_from_training(campaign))
    return free.exclude(held_out.of_sentences(campaign, held_out=True))


def to_learn(campaign: Campaign, language: str) -> QuerySet[Recording]:
    """Select the recordings with text by people who are in train, and in no other split."""
    # A sentence that has no side yet could still be held out.
    is_placed = Q(is_read=False) | held_out.of_sentences(campaign, held_out=False)
    return learnable(campaign, language).filter(held_out.trained_on(campaign), is_placed)


def to_score(campaign: Campaign, language: str) -> QuerySet[Recording]:
    """Select the recordings with text, whole or in gold clips, by people who were never trained."""
    clips = Q(pk__in=list(verified_gold_clips(campaign)))
    with_text = releasable(campaign).filter(
        texts.BY_A_PERSON | clips, held_out.kept_from_training(campaign), language=language
    )
    unheard = with_text.exclude(held_out.trained_on(campaign))
    return unheard.exclude(held_out.of_sentences(campaign, held_out=False))


def verified_gold_clips(campaign: Campaign) -> dict[int, list[Passage]]:
    """Return the verified gold clips that are parts of a recording, by recording."""
    clips = {clip for each in campaign.gold_sets.all() for clip in gold_clips.verified(each)}
    return gold_clips.by_recording(gold_clips.fitted_to_transcripts(c for c in clips if c.end_ms))


def divide(campaign: Campaign, language: str) -> Sides:
    """Say who would be learnt from and who held out. It stores nothing, and never varies."""
    person_of = group_linked(linked_pairs(campaign))
    rows = {
        "train": _totals(learnable(campaign, language)),
        "test": _totals(to_score(campaign, language)),
    }
    earlier: dict[int, set[str]] = defaultdict(set)
    for pk, split in campaign.voices.exclude(split="").values_list("speaker", "split"):
        if pk:
            earlier[person_of.get(pk, pk)].add(split)
    speakers = {row[0] for side in rows.values() for row in side if row[0]}
    strata = {
        person_of.get(pk, pk): (gender, answers.get("native_language", ""))
        for pk, gender, answers in campaign.speakers.values_list("pk", "gender", "answers")
        if pk in speakers
    }
    # In an order that favours no early joiner, and is the same on the page and in the job.
    order = sorted(strata, key=lambda person: hashlib.sha256(b"%d" % person).digest())
    kept_out = {person_of.get(row[0], row[0]) for row in rows["test"] if row[0]}
    placed = splits.assign_splits({person: strata[person] for person in order}, earlier, kept_out)
    new = [person for person in order if person not in earlier and person not in kept_out]
    all_in_train = not rows["test"] and all(placed[person] == "train" for person in new)
    if new and all_in_train and len(order) >= FEWEST_TO_SPARE_ONE:
        placed[new[-1]] = "dev"

    learnt, scored, newcomers = Group(), Group(), {}
    for side, totals in rows.items():
        for speaker, source, count, ms in totals:
            person = person_of.get(speaker, speaker) if speaker else None
            if speaker and person and side == "train":
                newcomers[speaker] = placed[person]
            group = learnt if side == "train" and placed.get(person or 0, side) == side else scored
            group.recordings, group.ms = group.recordings + count, group.ms + ms
            (group.people if person else group.sources).add(person or source)
    return Sides(learnt, scored, newcomers, len(learnt.people - earlier.keys()))


def fix_splits(campaign: Campaign, language: str) -> None:
    """Store the splits that `divide` gives, for every later release too. Hold the lock."""
    sides = divide(campaign, language)
    sources = splits.voices_of(campaign, "source", sides.learnt.sources)
    Voice.objects.filter(pk__in=sources.values(), split="").update(split="train")
    voice_of = splits.voices_of(campaign, "speaker", sides.newcomers)
    for split in held_out.SHARES:
        voices = [voice_of[pk] for pk, given in sides.newcomers.items() if given == split]
        Voice.objects.filter(pk__in=voices, split="").update(split=split)
    readings: list[tuple[str, bool]] = []
    for is_held_out, select in ((False, learnable), (True, to_score)):
        side = select(campaign, language)
        read = side.filter(is_read=True).order_by()
        keys = read.values_list("stimulus__sentence_key", flat=True).distinct()
        imported = (key for _pk, key in held_out.imported_readings(side))
        readings += [(key, is_held_out) for key in (*keys, *imported)]
    sentence_splits.place(campaign, readings)


def _totals(recordings: QuerySet[Recording]) -> list[tuple[int | None, int, int, int]]:
    """Return the speaker, source, number of recordings and milliseconds of each voice."""
    voices = recordings.order_by().values_list("speaker", "source")
    return list(voices.annotate(Count("pk"), Sum("duration_ms", default=0)))
