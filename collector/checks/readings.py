"""Checks the draft of a sentence against its words, where the recogniser is good enough to tell."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce

from collector.checks import scheduling
from collector.checks.models import Draft
from collector.recordings import decisions, speaker_flags
from collector.recordings.models import Flag, Recording, set_flag
from qc.speech import reading

PEOPLE, MOST_DRAFTS, ENOUGH = 20, 2000, 10
EACH_PERSON = 5
PERSON = Coalesce("recording__speaker__merged_into", "recording__speaker")


def check(draft: Draft) -> None:
    """Store how far a new draft agrees with its sentence, and note a misreading.

    A recogniser that disagrees with many people is the one at fault. Then it notes nothing, and its
    notes on the latest people are taken back until it agrees again. Hold the drafts' lock.
    """
    take = draft.recording
    assert take.stimulus is not None
    agreed = reading.agreement(draft.text, take.stimulus.text)
    Draft.objects.filter(pk=draft.pk).update(agreement=agreed)
    drafts = Draft.objects.filter(
        agreement__isnull=False,
        model=draft.model,
        recording__campaign=take.campaign_id,
        recording__language=take.language,
    )
    rows = drafts.order_by("-pk").values_list("pk", PERSON, "agreement")
    newest = list(rows[:MOST_DRAFTS])
    is_usable, latest = _verdict(newest)
    is_wanted = reading.FLAG in scheduling.permitted_checks(take)
    set_flag(take.pk, reading.FLAG, reading.misread(agreed) if is_wanted and is_usable else None)
    # What a person has decided stays as they saw it.
    doubted = drafts.filter(agreement__lt=reading.MIN_AGREEMENT).exclude(
        Exists(decisions.standing().filter(recording=OuterRef("pk")))
    )
    is_noted = Exists(Flag.objects.filter(name=reading.FLAG, recording=OuterRef("pk")))
    changed = []
    if not is_usable:
        changed = list(doubted.filter(is_noted, pk__in=latest).values_list("pk", "agreement"))
    elif is_wanted and not _verdict([row for row in newest if row[0] != draft.pk])[0]:
        changed = list(doubted.exclude(is_noted).values_list("pk", "agreement"))
    for pk, figure in changed:
        set_flag(pk, reading.FLAG, reading.misread(figure or 0) if is_usable else None)
    if changed:
        takes = Recording.objects.filter(pk__in=[pk for pk, _figure in changed])
        speaker_flags.update_flags(set(takes.values_list("speaker", flat=True)))


def _verdict(newest_first: list[Any]) -> tuple[bool, list[int]]:
    """Return whether the recogniser agrees with the latest people, and their recordings.

    Each person has one vote, so that a few cannot switch off the check on everyone.
    """
    agrees: dict[int, list[bool]] = defaultdict(list)
    latest = []
    for pk, person, figure in newest_first:
        if person in agrees or len(agrees) < PEOPLE:
            agrees[person].append(not reading.misread(figure))
            latest.append(pk)
    counted = [own[:EACH_PERSON] for own in agrees.values()]
    is_early = sum(map(len, counted)) < ENOUGH
    return is_early or fmean(map(fmean, counted)) >= reading.AGREEING_SHARE, latest
