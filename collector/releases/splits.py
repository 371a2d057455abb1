"""Puts each voice of a release in train, dev or test, for good, and freezes its profile."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping

from django.db import transaction

from collector.campaigns.models import Campaign
from collector.checks import voice_groups
from collector.releases import profiles
from collector.releases.models import Member, Release, Voice
from collector.transcripts import held_out
from collector.transcripts.held_out import SHARES

Stratum = tuple[str, str]  # Gender and native language.
BATCH = 500


def add_members(release: Release, tick: Callable[[], None]) -> None:
    """Give each voice with an item in the release its split, and freeze it as a member."""
    campaign = release.campaign
    present = sorted(release.items.values_list("voice", flat=True).distinct())
    with transaction.atomic():
        campaign.lock()
        placements = _place_voices(campaign, set(present))
    for start in range(0, len(present), BATCH):
        tick()
        with transaction.atomic():
            # So that a speaker who withdraws now is either read blank or forgotten afterwards.
            campaign.lock()
            voices = Voice.objects.filter(pk__in=present[start : start + BATCH])
            Member.objects.bulk_create(
                Member(
                    release=release,
                    voice=voice,
                    person=placements[voice.pk][0],
                    split=placements[voice.pk][1],
                    moved_from=voice.moved_from,
                    profile=profiles.profile_of(campaign, voice.speaker) if voice.speaker else {},
                )
                for voice in voices.select_related("speaker")
            )


def voices_of(campaign: Campaign, field: str, pks: Collection[int]) -> dict[int, int]:
    """Return the voice of each "speaker" or "source", creating any that is missing.

    Hold the campaign's lock.
    """
    voices = Voice.objects.filter(**{f"{field}__in": pks}).values_list(field, "pk")
    missing = set(pks) - dict(voices).keys()
    # Nobody knows who speaks in an import, so only a gold set keeps one out of train.
    splits_of = dict.fromkeys(missing, "")
    if field == "source" and missing:
        gold = held_out.gold_sources(campaign)
        splits_of = {pk: "test" if pk in gold else "train" for pk in missing}
    Voice.objects.bulk_create(
        Voice(campaign=campaign, split=split, **{f"{field}_id": pk})
        for pk, split in splits_of.items()
    )
    return dict(voices.all())


def assign_splits(
    strata: Mapping[int, Stratum], earlier: Mapping[int, set[str]], gold: Collection[int] = ()
) -> dict[int, str]:
    """Return each person's split. This reads no database.

    People stay where they were, or go to train if they were in two splits. A newcomer goes to the
    split that is shortest of people like them. Whoever is in a gold set goes to test, even from
    train, unless they have only ever been in dev.
    """
    placed = {
        person: next(iter(splits)) if len(splits) == 1 else "train"
        for person, splits in earlier.items()
        if splits
    }
    for person in gold:
        if (person in strata or person in placed) and earlier.get(person) != {"dev"}:
            placed[person] = "test"
    counts: Counter[tuple[Hashable, str]] = Counter()
    for person in strata.keys() & placed.keys():
        counts.update((kind, placed[person]) for kind in _kinds(strata[person]))
    for person in [person for person in strata if person not in placed]:
        kinds = _kinds(strata[person])
        total = sum(counts[kind, split] for kind in kinds for split in SHARES) + len(kinds)
        shortfall = {
            split: share * total - sum(counts[kind, split] for kind in kinds)
            for split, share in SHARES.items()
        }
        placed[person] = max(shortfall, key=shortfall.__getitem__)
        counts.update((kind, placed[person]) for kind in kinds)
    return placed


def _place_voices(campaign: Campaign, present: set[int]) -> dict[int, tuple[int, str]]:
    """Store each voice's split, and return its person and split.

    Linked speakers are placed even if they have no take in this release.
    """
    links = voice_groups.linked_pairs(campaign)
    voice_of = voices_of(campaign, "speaker", {pk for link in links for pk in link})
    person_of = voice_groups.group_linked(
        (voice_of[first], voice_of[second]) for first, second in links
    )

    # In the pseudonyms' order, which is random, so that early joiners favour no split.
    rows = campaign.voices.order_by("pseudonym").values_list(
        "pk", "split", "speaker__gender", "speaker__answers"
    )
    was: dict[int, str] = {}
    strata: dict[int, Stratum] = {}
    earlier: dict[int, set[str]] = defaultdict(set)
    for pk, split, gender, answers in rows:
        person, was[pk] = person_of.setdefault(pk, pk), split
        if split:
            earlier[person].add(split)
        if pk in present and gender:
            strata.setdefault(person, (gender, answers.get("native_language", "")))
    gold = {person_of[pk] for pk in held_out.gold_voices(campaign)}
    placed = assign_splits(strata, earlier, gold)

    placements = {
        pk: (person, placed[person]) for pk, person in person_of.items() if person in placed
    }
    moves = defaultdict(list)
    for pk, (_person, split) in placements.items():
        if split != was[pk]:
            moves[was[pk], split].append(pk)
    for (old, new), pks in moves.items():
        Voice.objects.filter(pk__in=pks).update(split=new, moved_from=old)
    return placements


def _kinds(stratum: Stratum) -> list[Hashable]:
    """Return the groups, from everyone to this very stratum, that splits are balanced over."""
    gender, language = stratum
    return ["anyone", ("gender", gender), ("language", language), ("both", gender, language)]
