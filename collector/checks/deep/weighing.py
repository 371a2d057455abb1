"""Flags a speaker when most of their credited speech is in doubt."""

from collections import defaultdict
from collections.abc import Collection

from collector.checks.deep import choices
from collector.checks.deep.models import SpeakerChecks
from collector.recordings.models import Flag, Recording

# Once a coordinator has allowed a speaker, it takes this much more flagged speech to ask again.
ASK_AGAIN_AFTER_MS = 60_000


def weigh(speakers: Collection[int]) -> None:
    """Under the campaign's lock, whenever these speakers' credit or flags have changed."""
    states = list(SpeakerChecks.objects.filter(speaker__in=speakers).select_related("campaign"))
    if not states:
        return
    names = choices.chosen(states[0].campaign).intersection(choices.DOUBTING)
    # Only what earns, or takes that earn nothing could be sent to water the rest down.
    earning = Recording.objects.filter(speaker__in=speakers, credited_ms__gt=0)
    credited: dict[int | None, dict[int, int]] = defaultdict(dict)
    for speaker, pk, ms in earning.values_list("speaker", "pk", "credited_ms"):
        credited[speaker][pk] = ms
    named: dict[int | None, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    flags = Flag.objects.filter(recording__in=earning, name__in=names)
    for speaker, name, pk in flags.values_list("recording__speaker", "name", "recording"):
        named[speaker][name].add(pk)

    allowed = [state for state in states if state.allowed_ms]
    found = [
        flag for state in states for flag in _flags(state, credited[state.pk], named[state.pk])
    ]
    SpeakerChecks.objects.bulk_update(allowed, ["allowed_ms"])
    Flag.objects.filter(speaker__in=speakers, name__in=choices.DOUBTING).delete()
    Flag.objects.bulk_create(found)


def _flags(
    state: SpeakerChecks, credited: dict[int, int], named: dict[str, set[int]]
) -> list[Flag]:
    # By seconds and over all flags together, so one long song or a mix of tricks counts too.
    total = sum(credited.values())
    flagged = sum(credited[pk] for pk in set().union(*named.values()))
    # What was allowed and has since gone is no allowance for something new.
    state.allowed_ms = min(state.allowed_ms, flagged)
    allowed = state.allowed_ms and flagged < state.allowed_ms + ASK_AGAIN_AFTER_MS
    if flagged * 2 <= total or allowed:
        return []
    return [
        Flag(
            speaker_id=state.pk,
            name=name,
            holds=True,
            evidence={
                "takes": len(takes),
                "of": len(credited),
                "share": round(sum(credited[pk] for pk in takes) / total, 2),
                "flagged_ms": flagged,
            },
        )
        for name, takes in named.items()
    ]
