"""Checks the draft of a sentence against its words, where the recogniser is good enough to tell."""

from collections import Counter

from django.db.models import QuerySet

from collector.checks import scheduling
from collector.checks.models import Draft
from collector.recordings import speaker_flags
from collector.recordings.models import Flag, Recording, set_flag
from qc.speech import reading

PEOPLE, MOST_DRAFTS, ENOUGH = 20, 3000, 10
EACH_PERSON = 5  # So that a few people cannot switch off the check on everyone.


def check(draft: Draft) -> None:
    """Store how far a new draft agrees with its sentence, and note a misreading.

    A recogniser that disagrees with many people is the one at fault. Then it notes nothing, and its
    notes on the latest people are taken back until it agrees again. Hold the campaign's lock.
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
    latest, agrees = _of_latest_people(drafts)
    is_usable = len(agrees) < ENOUGH or sum(agrees) >= reading.AGREEING_SHARE * len(agrees)
    notes = is_usable and reading.FLAG in scheduling.permitted_checks(take)
    set_flag(take.pk, reading.FLAG, reading.misread(agreed) if notes else None)
    doubted = {pk: found for pk, figure in latest.items() if (found := reading.misread(figure))}
    flags = Flag.objects.filter(name=reading.FLAG, recording__in=doubted)
    changed = set(flags.values_list("recording", flat=True))
    if notes:
        for pk in (changed := doubted.keys() - changed):
            set_flag(pk, reading.FLAG, doubted[pk])
    elif is_usable:
        return
    else:
        flags.delete()
    if changed:
        takes = Recording.objects.filter(pk__in=changed)
        speaker_flags.update_flags(set(takes.values_list("speaker", flat=True)))


def _of_latest_people(drafts: QuerySet[Draft]) -> tuple[dict[int, float], list[bool]]:
    """Return the agreement of the latest people's drafts, and whether each one's last few agree."""
    fields = ("pk", "recording__speaker", "recording__speaker__merged_into", "agreement")
    takes_of: Counter[int] = Counter()
    latest, agrees = {}, []
    for pk, speaker, survivor, figure in drafts.order_by("-pk").values_list(*fields)[:MOST_DRAFTS]:
        takes_of[survivor or speaker] += 1
        if len(takes_of) > PEOPLE:
            break
        latest[pk] = figure
        if takes_of[survivor or speaker] <= EACH_PERSON:
            agrees.append(not reading.misread(figure))
    return latest, agrees
