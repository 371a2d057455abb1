"""Finds the speakers whom a gold set and an earlier release pull into different splits."""

from collector.campaigns.models import Campaign
from collector.checks.voice_groups import group_linked, linked_pairs
from collector.transcripts.held_out import EVER_IN_TRAIN
from collector.transcripts.models import GoldClip


def linked_to_train(campaign: Campaign) -> set[int]:
    """Return the speakers who were never in train, but are one person with both gold and train.

    They fit no split: train would spend the gold set, and test would put one person on both sides.
    Leaving them out lets a dismissed match or an undone merge restore the gold set whole.
    """
    clips = GoldClip.objects.filter(gold_set__campaign=campaign)
    if not (gold := set(clips.values_list("recording__speaker", flat=True))):
        return set()
    ever_in_train = campaign.voices.filter(EVER_IN_TRAIN)
    trained = set(ever_in_train.values_list("speaker", flat=True))
    person_of = group_linked(linked_pairs(campaign))
    torn = {person for pk, person in person_of.items() if pk in gold}
    torn &= {person for pk, person in person_of.items() if pk in trained}
    return {pk for pk, person in person_of.items() if person in torn and pk not in trained}
