"""Checks the draft of a sentence against its words, where the recogniser is good enough to tell."""

from collections import Counter

from collector.checks import scheduling
from collector.checks.models import Draft
from collector.recordings import speaker_flags
from collector.recordings.models import Flag, set_flag
from qc.speech import reading

LOOKED_AT, ENOUGH = 200, 10
EACH_PERSON = 5  # So that a few people cannot switch off the check on everyone.


def check(draft: Draft) -> None:
    """Store how far a new draft agrees with its sentence, and note a misreading.

    A recogniser that disagrees with many people is the one at fault. Then it notes nothing, and its
    latest notes are taken back. Hold the campaign's lock.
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
    fields = ("pk", "recording__speaker", "recording__speaker__merged_into", "agreement")
    latest = list(drafts.order_by("-pk").values_list(*fields)[:LOOKED_AT])
    takes_of: Counter[int] = Counter()
    agrees = []
    for _pk, speaker, survivor, figure in latest:
        takes_of[survivor or speaker] += 1
        if takes_of[survivor or speaker] <= EACH_PERSON:
            agrees.append(not reading.misread(figure))
    is_usable = len(agrees) < ENOUGH or sum(agrees) >= reading.AGREEING_SHARE * len(agrees)
    is_wanted = reading.FLAG in scheduling.permitted_checks(take)
    set_flag(take.pk, reading.FLAG, reading.misread(agreed) if is_wanted and is_usable else None)
    if not is_usable:
        noted = Flag.objects.filter(name=reading.FLAG, recording__in=[row[0] for row in latest])
        if speakers := set(noted.values_list("recording__speaker", flat=True)):
            noted.delete()
            speaker_flags.update_flags(speakers)
