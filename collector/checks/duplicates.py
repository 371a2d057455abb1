"""Flags the later of two recordings that share audio. Later means received later."""

from collections import defaultdict
from itertools import product
from typing import Any

from collector.checks import erased_takes, fingerprint_index, imports, voices
from collector.checks.jobs import DROP_REUPLOAD
from collector.core import sql
from collector.jobs import queue
from collector.recordings import decisions
from collector.recordings.models import Flag, Recording
from qc.audio.fingerprint import Overlap

REUPLOAD_SHARE = 0.8  # Of a video's length. With less in common, a person decides.
# The audio that each recording shares with others, by their ids.
Copies = dict[Recording, dict[int, Overlap]]


def find(prints: fingerprint_index.Prints) -> Copies:
    """Return those of these indexed recordings that share audio or a file within the campaign."""
    found = fingerprint_index.search(prints)
    pks, files = set().union(*found.values()), {recording.sha256 for recording in found}
    stored = sql.rows(
        "SELECT id, sha256, campaign_id FROM recordings_recording "
        f"WHERE id IN ({sql.marks(pks)}) OR sha256 IN ({sql.marks(files)})",
        *pks,
        *files,
    )
    copies: Copies = defaultdict(dict)
    for recording, (pk, sha256, campaign) in product(found, stored):
        if pk == recording.pk or campaign != recording.campaign_id:
            continue
        if sha256 == recording.sha256:  # Even with too little speech for a fingerprint.
            copies[recording][pk] = Overlap((recording.duration_ms or 0) / 1000, 0, 0, 1)
        elif pk in found[recording]:
            copies[recording][pk] = found[recording][pk]
    return copies


def flag_copies(copies: Copies) -> list[Recording]:
    """Flag the later of each pair that is still here, and return those that got a new flag.

    Call it under the campaign's lock, since the later one may be anybody's.
    """
    if not copies:
        return []
    here, found = Recording.objects.in_bulk(set().union(*copies.values())), {}
    for recording, overlaps in copies.items():
        others = found[recording] = {here[pk]: it for pk, it in overlaps.items() if pk in here}
        for other in imports.other_channels(recording, others):
            if other.sha256 != recording.sha256:
                del others[other]
    return _flag_later(found)


def flag_same_rhythm(take: Recording, others: dict[Recording, Overlap]) -> list[Recording]:
    """Flag the later of a take and each other with its rhythm, and return the new duplicates.

    Between two sentences read aloud it only notes. Call it under the campaign's lock.
    """
    readings = [other for other in others if take.is_read and other.is_read]
    for other in sorted(readings, key=lambda it: it.arrival):
        later, flag = _duplicate_flag(take, other, others[other])
        _note_rhythm(later, flag.evidence | {"reason": "rhythm"})
    copies = {other: shared for other, shared in others.items() if other not in readings}
    return _flag_later({take: copies}, reason="rhythm")


def _flag_later(found: dict[Recording, dict[Recording, Overlap]], **cause: str) -> list[Recording]:
    """Flag the later recording of each pair, and return those that got a new flag.

    `cause` is added to the evidence.
    """
    flags: dict[Recording, Flag] = {}
    for recording, others in found.items():
        for other in sorted(others, key=lambda take: take.arrival):
            later, flag = _duplicate_flag(recording, other, others[other])
            flag.evidence |= cause
            if later not in flags or flag.holds > flags[later].holds:
                flags[later] = flag
    return _raise(flags)


def flag_resend(take: Recording, *, by_rhythm: bool = False) -> list[Recording]:
    """Hold a take that matches an erased one, and return it if the flag is new.

    For a sentence read aloud, rhythm alone only notes. Call it under the campaign's lock.
    """
    evidence = {"reason": erased_takes.REASON}
    if by_rhythm and take.is_read:
        _note_rhythm(take, evidence)
        return []
    return _raise({take: Flag(recording=take, name="duplicate", holds=True, evidence=evidence)})


def _note_rhythm(take: Recording, evidence: dict[str, Any]) -> None:
    take.flags.get_or_create(name="same_rhythm", defaults={"holds": False, "evidence": evidence})


def _raise(flags: dict[Recording, Flag]) -> list[Recording]:
    """Save duplicates' flags, and return the recordings whose flag is new."""
    # The first finding stands, unless it only noted and this one holds.
    standing = Flag.objects.filter(recording__in=flags, name="duplicate")
    holds = dict(standing.values_list("recording", "holds"))
    new = {
        it: flag for it, flag in flags.items() if it.pk not in holds or flag.holds > holds[it.pk]
    }
    standing.filter(recording__in=holds.keys() & {it.pk for it in new}).delete()
    if new:  # Whoever accepted one of these did so without knowing that it is a copy.
        versions = decisions.versions(list(new))
        for recording, flag in new.items():
            flag.after_decision = versions[recording.pk]
    Flag.objects.bulk_create(new.values())
    voices.leave_out(list(new))
    return list(new)


def _duplicate_flag(
    recording: Recording, other: Recording, shared: Overlap
) -> tuple[Recording, Flag]:
    """Return the later of the two recordings, and an unsaved flag for it.

    If the later one is a re-uploaded video, also queue the job that drops it.
    """
    sides = [(recording, shared.start_s), (other, shared.other_start_s)]
    (first, first_at), (later, later_at) = sorted(sides, key=lambda side: side[0].arrival)
    evidence = {
        "of": str(first.uuid),
        "seconds": shared.seconds,
        "start_s": later_at,
        "other_start_s": first_at,
        "score": shared.score,
    }
    # Two episodes of one length share their opening and closing tunes, and nothing between.
    matched_s = shared.seconds - shared.unmatched_s
    holds = imports.copy_holds(later, first, matched_s)
    is_video = later.source is not None and bool(later.source.media_id)
    if is_video and matched_s * 1000 >= REUPLOAD_SHARE * (later.duration_ms or 0):
        queue.enqueue(DROP_REUPLOAD, later.pk)
    return later, Flag(recording=later, name="duplicate", holds=holds, evidence=evidence)
