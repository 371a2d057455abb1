"""Puts each voice of a release in train, dev or test, and freezes its profile.

Audio that was ever in train is never in dev or test.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from collector.campaigns.models import Campaign
from collector.checks import voice_groups
from collector.core.refusals import Conflict
from collector.corpus import gold_speakers
from collector.recordings.models import Recording
from collector.releases import profiles, sentence_splits
from collector.releases.models import Item, Member, Release, Voice
from collector.transcripts import held_out
from collector.transcripts.held_out import SHARES

Stratum = tuple[str, ...]  # Gender, native language, and the language that they record in.
BATCH = 500


class Placement(NamedTuple):
    """Where a release puts a voice, and another split that it or its audio was in before."""

    person: int
    split: str
    moved_from: str


def add_members(release: Release, tick: Callable[[], None]) -> None:
    """Give each voice with an item in the release its split, and freeze it as a member.

    A draft's members get the splits that a release would give now, and nothing else keeps those.
    """
    campaign = release.campaign
    with transaction.atomic():
        campaign.lock()
        placements = _place_voices(release)
        if not release.is_draft:
            given = {voice: placement.split for voice, placement in placements.items()}
            sentence_splits.place(campaign, sentence_splits.readings_in(release, given))
    present = sorted(placements)
    for start in range(0, len(present), BATCH):
        tick()
        with transaction.atomic():
            # So that a speaker who withdraws now is either read blank or forgotten afterwards.
            campaign.lock()
            voices = Voice.objects.filter(pk__in=present[start : start + BATCH])
            members = list(voices.select_related("speaker"))
            said = profiles.profiles_of(campaign, (it.speaker for it in members if it.speaker))
            Member.objects.bulk_create(
                Member(
                    release=release,
                    voice=voice,
                    **placements[voice.pk]._asdict(),
                    profile=said[voice.speaker.pk] if voice.speaker else {},
                )
                for voice in members
            )


def voices_of(campaign: Campaign, field: str, pks: Collection[int]) -> dict[int, int]:
    """Return the voice of each "speaker" or "source", creating any that is missing with no split.

    Hold the campaign's lock.
    """
    voices = Voice.objects.filter(**{f"{field}__in": pks}).values_list(field, "pk")
    missing = set(pks) - dict(voices).keys()
    Voice.objects.bulk_create(Voice(campaign=campaign, **{f"{field}_id": pk}) for pk in missing)
    return dict(voices.all())


def unplaced(recordings: QuerySet[Recording]) -> tuple[int, int]:
    """Count these recordings' speakers, and their sources with no speaker, that have no split."""
    placed = Voice.objects.exclude(split="")
    people = recordings.exclude(speaker=None).annotate(
        person=Coalesce("speaker__merged_into", "speaker")
    )
    speakers = people.filter(~Exists(placed.filter(speaker=OuterRef("person"))))
    sources = recordings.filter(~Exists(placed.filter(source=OuterRef("source"))), speaker=None)
    return speakers.values("person").distinct().count(), sources.values("source").distinct().count()


def assign_splits(
    strata: Mapping[int, Stratum], earlier: Mapping[int, set[str]], gold: Collection[int] = ()
) -> dict[int, str]:
    """Return each person's split. This reads no database.

    People stay where they were, or go to train if they were in two splits. A newcomer goes to the
    split that is shortest of people like them. Whoever is in a gold set goes to test, unless they
    have only ever been in dev. Nobody ever leaves train.
    """
    placed = {
        person: next(iter(splits)) if len(splits) == 1 else "train"
        for person, splits in earlier.items()
        if splits
    }
    for person in gold:
        was = earlier.get(person, set())
        if (person in strata or was) and was != {"dev"} and "train" not in was:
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


def once_in_train(release: Release) -> QuerySet[Item]:
    """Return the release's items in dev or test that an earlier release had in train."""
    in_train = Member.objects.filter(
        release=OuterRef("release"), voice=OuterRef("voice"), split="train"
    )
    earlier = Item.objects.filter(
        Exists(in_train),
        recording=OuterRef("recording"),
        release__lt=release.pk,
        release__is_draft=False,
    )
    held_out_voices = release.members.exclude(split="train").values("voice")
    return release.items.filter(Exists(earlier), voice__in=held_out_voices)


def _place_voices(release: Release) -> dict[int, Placement]:
    """Store each voice's split, unless in a draft, and return where those with items are placed.

    Merged speakers share their survivor's voice in a release, but each has a voice of their own
    that remembers where their audio went. Linked speakers are placed even if they have no item.
    """
    campaign = release.campaign
    # From the items, since a merge may have been undone after they were frozen.
    spoken = list(release.items.values_list("voice", "recording__speaker").order_by().distinct())
    speakers = {speaker for _voice, speaker in spoken if speaker}
    links = voice_groups.linked_pairs(campaign)
    voice_of = voices_of(campaign, "speaker", speakers.union(*links))
    held = [(voice, voice_of[speaker] if speaker else voice) for voice, speaker in spoken]
    person_of = voice_groups.group_linked([*held, *((voice_of[a], voice_of[b]) for a, b in links)])
    present = {voice for voice, _own in held}

    # In the pseudonyms' order, which is random, so that early joiners favour no split.
    rows = campaign.voices.order_by("pseudonym").values_list(
        "pk", "split", "moved_from", "speaker__gender", "speaker__answers", "speaker__language"
    )
    been_in: dict[int, tuple[str, str]] = {}
    strata: dict[int, Stratum] = {}
    earlier: dict[int, set[str]] = defaultdict(set)
    gold = held_out.gold_voices(campaign)
    for pk, split, moved_from, gender, answers, spoken_in in rows:
        person, been_in[pk] = person_of.setdefault(pk, pk), (split, moved_from)
        if split:  # Earlier versions moved people from train to test.
            earlier[person].add("train" if moved_from == "train" else split)
        elif pk in present and gender is None:
            # Nobody knows who speaks in a source, so only a gold set keeps it out of train.
            earlier[person].add("test" if pk in gold else "train")
        if pk in present and gender:
            strata.setdefault(person, (gender, answers.get("native_language", ""), spoken_in))
    placed = assign_splits(strata, earlier, {person_of[pk] for pk in gold})

    barred = {voice_of[speaker] for speaker in gold_speakers.linked_to_train(campaign)}
    moves = defaultdict(list)
    for pk, person in person_of.items():
        if person in placed and pk not in barred and placed[person] != been_in[pk][0]:
            moves[been_in[pk][0], placed[person]].append(pk)
    spent = (pk for pk in gold - barred if placed.get(person_of[pk]) == "train")
    if any("train" not in been_in[pk] for pk in spent) or barred & {own for _voice, own in held}:
        cause = "A gold set's speaker was merged or matched while the release was being frozen."
        raise Conflict("changed", f"{cause} Build it again.")
    for (old, new), pks in () if release.is_draft else moves.items():
        Voice.objects.filter(pk__in=pks).update(split=new, moved_from=old)

    left: dict[int, set[str]] = defaultdict(set)
    for voice, own in held:
        left[voice].update({*been_in[voice], *been_in[own]} - {placed[person_of[voice]]})
    return {
        pk: Placement(person_of[pk], placed[person_of[pk]], max(left[pk], default=""))
        for pk in present
    }


def _kinds(stratum: Stratum) -> list[Hashable]:
    """Return the groups, from everyone to this very stratum, that splits are balanced over.

    Each recorded language is balanced on its own, so that a small one gets its dev and test too.
    """
    gender, native, *spoken = stratum
    kinds = [("anyone",), ("gender", gender), ("native", native), ("both", gender, native)]
    return [(*spoken, *kind) for kind in kinds]
