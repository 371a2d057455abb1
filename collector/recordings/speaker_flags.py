"""Flags a speaker when deep checks have flagged most of their credited speech.

Their pay then waits until a coordinator, who is told why in sentences, allows the speech.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet

from collector.campaigns.models import Campaign, Speaker
from collector.core import sql
from collector.recordings.models import Flag, Recording, SpeakerChecks
from qc.flags import HOLD_PAY

# Once a coordinator has allowed a speaker, it takes this much more flagged speech to ask again.
ASK_AGAIN_AFTER_MS = 60_000


def update_flags(speakers: Collection[int]) -> None:
    """Derive these speakers' flags again from the flags on their credited takes.

    Call it in the transaction that changes their credit or flags. Someone else's sentence can do
    that without their locks, so two calls take turns at their rows.
    """
    if not _any_concerned(speakers):
        return
    rows = SpeakerChecks.objects.filter(speaker__in=speakers).select_related("campaign")
    if not (states := list(rows.order_by("pk").select_for_update(of=["self"], no_key=True))):
        return
    names = states[0].campaign.deep_checks.intersection(HOLD_PAY)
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
        flag for state in states for flag in _flags_for(state, credited[state.pk], named[state.pk])
    ]
    SpeakerChecks.objects.bulk_update(allowed, ["allowed_ms"])
    Flag.objects.filter(speaker__in=speakers, name__in=HOLD_PAY).delete()
    Flag.objects.bulk_create(found)


def flagged_speakers(campaign: Campaign) -> Iterable[int]:
    """Return the ids of the flagged speakers, once for each flag."""
    return _campaign_flags(campaign).values_list("speaker", flat=True)


def explain_flags(campaign: Campaign, people: Collection[int]) -> dict[int, list[str]]:
    """Return, for each of these people who is flagged, a sentence about each flag."""
    flags = _campaign_flags(campaign).filter(
        Q(speaker__in=people) | Q(speaker__merged_into__in=people)
    )
    found: dict[int, list[str]] = {}
    for speaker, survivor, name, figures in flags.values_list(
        "speaker", "speaker__merged_into", "name", "evidence"
    ):
        sentence = "{}: {takes} of {of} takes, {share:.0%} of their speech.".format(
            HOLD_PAY[name], **figures
        )
        found.setdefault(survivor or speaker, []).append(sentence)
    return found


def allow_speech(speakers: QuerySet[Speaker]) -> None:
    """Clear these speakers' flags, and remember how much flagged speech was allowed."""
    flags = Flag.objects.filter(speaker__in=speakers, name__in=HOLD_PAY)
    for flag in flags:
        seen = flag.evidence["flagged_ms"]
        SpeakerChecks.objects.filter(speaker=flag.speaker).update(allowed_ms=seen)
    flags.delete()


def _any_concerned(speakers: Collection[int]) -> bool:
    """Return whether any of these has an allowance, or a flag that can hold pay. Few do."""
    who, names = f"speaker_id IN ({sql.marks(speakers)})", f"name IN ({sql.marks(HOLD_PAY)})"
    found = sql.rows(
        f"SELECT 1 FROM checks_speakerchecks WHERE {who} AND allowed_ms > 0 "
        f"UNION ALL SELECT 1 FROM recordings_flag WHERE {who} "
        f"UNION ALL SELECT 1 FROM recordings_recording AS r WHERE r.{who} AND "
        f"(SELECT count(*) FROM recordings_flag WHERE recording_id = r.id AND {names}) > 0 LIMIT 1",
        *[*speakers] * 3,
        *HOLD_PAY,
    )
    return bool(found)


def _flags_for(
    state: SpeakerChecks, credited: dict[int, int], named: dict[str, set[int]]
) -> list[Flag]:
    """Return unsaved flags for a speaker, if over half of their credited speech is flagged.

    It also lowers `state.allowed_ms` to what is still flagged, which the caller saves.
    """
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


def _campaign_flags(campaign: Campaign) -> QuerySet[Flag]:
    """Return the flags on a campaign's speakers, for the checks that are switched on."""
    names = campaign.deep_checks.intersection(HOLD_PAY)
    # Asking for a range makes the database start from the few flags that have a speaker.
    return Flag.objects.filter(speaker__gt=0, speaker__campaign=campaign, name__in=names)
