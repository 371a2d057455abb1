"""Gives each voice of a release its split, for good, and freezes its profile."""

from collections import defaultdict
from collections.abc import Callable, Collection

from django.db import transaction

from collector.campaigns.models import Campaign
from collector.corpus import profiles, splits
from collector.corpus.models import Member, Release, Voice
from collector.transcripts import held_out

BATCH = 500


def voices_of(campaign: Campaign, field: str, pks: Collection[int]) -> dict[int, int]:
    """The voice of each "speaker" or "source", made if need be. Hold the campaign's lock."""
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


def add_members(release: Release, tick: Callable[[], None]) -> None:
    campaign = release.campaign
    present = sorted(release.items.values_list("voice", flat=True).distinct())
    with transaction.atomic():
        campaign.lock()
        seats = _place(campaign, set(present))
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
                    person=seats[voice.pk][0],
                    split=seats[voice.pk][1],
                    moved_from=voice.moved_from,
                    profile=profiles.profile_of(campaign, voice.speaker) if voice.speaker else {},
                )
                for voice in voices.select_related("speaker")
            )


def _place(campaign: Campaign, present: set[int]) -> dict[int, tuple[int, str]]:
    """Each voice's person and split. Linked speakers are placed even with no take here."""
    links = held_out.links(campaign)
    voice_of = voices_of(campaign, "speaker", {pk for link in links for pk in link})
    person_of = held_out.people((voice_of[first], voice_of[second]) for first, second in links)

    # In the pseudonyms' order, which is random, so that early joiners favour no split.
    rows = campaign.voices.order_by("pseudonym").values_list(
        "pk", "split", "speaker__gender", "speaker__answers"
    )
    was: dict[int, str] = {}
    strata: dict[int, splits.Stratum] = {}
    earlier: dict[int, set[str]] = defaultdict(set)
    for pk, split, gender, answers in rows:
        person, was[pk] = person_of.setdefault(pk, pk), split
        if split:
            earlier[person].add(split)
        if pk in present and gender:
            strata.setdefault(person, (gender, answers.get("native_language", "")))
    gold = {person_of[pk] for pk in held_out.gold_voices(campaign)}
    placed = splits.place(strata, earlier, gold)

    seats = {pk: (person, placed[person]) for pk, person in person_of.items() if person in placed}
    moves = defaultdict(list)
    for pk, (_person, split) in seats.items():
        if split != was[pk]:
            moves[was[pk], split].append(pk)
    for (old, new), pks in moves.items():
        Voice.objects.filter(pk__in=pks).update(split=new, moved_from=old)
    return seats
