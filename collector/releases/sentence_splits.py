"""Keeps each sentence either for train or for dev and test, so that none is on both sides.

A speaker's split is not known when they read, so they may have read the other side's sentences.
Those takes are released in a split of their own, which no model learns from or is scored on.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from django.db.models.fields.json import KT

from collector.campaigns.models import Campaign
from collector.releases.models import Release, SentenceSplit

EXTRA = "extra"
HOLD_OUT_EVERY = 8


def place(campaign: Campaign, readings: Iterable[tuple[str, bool]]) -> None:
    """Give a side, for good, to each sentence that has none. Hold the campaign's lock."""
    SentenceSplit.objects.bulk_create(
        SentenceSplit(campaign=campaign, key=key, is_held_out=is_held_out)
        for key, is_held_out in new_sides(campaign, readings).items()
    )


def new_sides(campaign: Campaign, readings: Iterable[tuple[str, bool]]) -> dict[str, bool]:
    """Return whether to hold out each sentence that has no side yet.

    `readings` pairs a sentence's key with whether someone who read it is held out. A sentence goes
    with its readers. Of those that both sides read, one in eight is held out.
    """
    placed = set(campaign.sentence_splits.values_list("key", flat=True))
    sides = defaultdict(set)
    for key, is_held_out in readings:
        if key not in placed:
            sides[key].add(is_held_out)
    shared = sorted(key for key in sides if len(sides[key]) == 2)  # Digests, so in no order.
    held_out = set(shared[1::HOLD_OUT_EVERY]) | {key for key in sides if sides[key] == {True}}
    return {key: key in held_out for key in sides}


def readings_in(release: Release, splits: Mapping[int, str]) -> Iterator[tuple[str, bool]]:
    """Yield a release's readings as `new_sides` takes them, given each voice's split."""
    read = release.items.filter(content__has_key="sentence")
    for key, voice in read.values_list(KT("content__sentence"), "voice").iterator():
        yield key, splits[voice] != "train"


def held_out_keys(campaign: Campaign) -> set[str]:
    return set(campaign.sentence_splits.filter(is_held_out=True).values_list("key", flat=True))


def split_of(speakers_split: str, key: str | None, held_out: set[str]) -> str:
    """Return the split of a take of the sentence with this key, or of a spontaneous one."""
    fits = key is None or (key in held_out) == (speakers_split != "train")
    return speakers_split if fits else EXTRA
