"""Remembers the credit that a person had when they erased takes, so that their pay stands.

They are paid for whichever is more: the credit that they had then, or the credit that they have
now. So erasing and recording again earns nothing twice. Nobody can hear erased speech, so it is in
doubt until a coordinator allows it. Change it only under the campaign's lock.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from uuid import UUID, uuid4

from collector.campaigns.models import Speaker
from collector.recordings.models import KeptCredit, Recording

Status = Recording.Status


class Kept(NamedTuple):
    """The most credit that a person had at any erasure."""

    ms: int = 0
    sure_ms: int = 0  # Without what waits for a person.


def record_credit(person: Speaker) -> None:
    """Record the credit that a person has now, before they erase takes.

    Each merged speaker gets a row, so that each keeps only their own if they are separated.
    """
    credited = Recording.objects.filter(speaker__in=person.same_person(), credited_ms__gt=0)
    takes: dict[int, dict[str, int]] = defaultdict(dict)
    for speaker, pk, credited_ms in credited.values_list("speaker", "pk", "credited_ms"):
        takes[speaker][str(pk)] = credited_ms
    moment = uuid4()
    KeptCredit.objects.bulk_create(
        KeptCredit(speaker_id=speaker, moment=moment, takes=own) for speaker, own in takes.items()
    )


def record_erasure(erased: Sequence[Recording]) -> None:
    """Replace erased takes in the kept credit with their total time, less the rejected ones.

    Nobody can review these takes again, so only their seconds are kept.
    """
    statuses = {str(take.pk): take.status for take in erased}
    rows = list(KeptCredit.objects.filter(speaker__in={take.speaker_id for take in erased}))
    for row in rows:
        gone = {pk: row.takes.pop(pk) for pk in row.takes.keys() & statuses.keys()}
        if not (lost_ms := sum(ms for pk, ms in gone.items() if statuses[pk] != Status.REJECTED)):
            continue
        if row.erased_ms and not row.in_doubt:  # What was allowed stays so, in a row of its own.
            allowed = {"speaker_id": row.speaker_id, "moment": row.moment, "takes": {}}
            KeptCredit.objects.create(erased_ms=row.erased_ms, **allowed)
            row.erased_ms = 0
        row.erased_ms, row.in_doubt = row.erased_ms + lost_ms, True
    KeptCredit.objects.bulk_update(rows, ["takes", "erased_ms", "in_doubt"])


def drop_erased(person: Speaker, *, down_to_ms: int, allowed_too: bool) -> bool:
    """Stop counting a person's erased speech, as far as it takes their kept credit over a level.

    Return whether any was dropped.
    """
    members = person.same_person()
    standing = Recording.objects.filter(speaker__in=members).exclude(status=Status.REJECTED)
    counts = {str(pk) for pk in standing.values_list("pk", flat=True)}
    rows = list(KeptCredit.objects.filter(speaker__in=members).order_by("-in_doubt", "-pk"))
    whole: Counter[UUID] = Counter()
    for row in rows:
        whole[row.moment] += row.erased_ms + sum(row.takes[pk] for pk in row.takes.keys() & counts)
    changed = []
    for row in rows:
        dropped = min(row.erased_ms, whole[row.moment] - down_to_ms)
        if dropped > 0 and (row.in_doubt or allowed_too):
            row.erased_ms -= dropped
            whole[row.moment] -= dropped
            changed.append(row)
    return bool(KeptCredit.objects.bulk_update(changed, ["erased_ms"]))


def by_person(person_of: Mapping[int, int], statuses: Mapping[int, str]) -> dict[int, Kept]:
    """Return the kept credit of each person who has any.

    A take that is still here and has since been rejected no longer counts.
    """
    whole: Counter[tuple[int, UUID]] = Counter()
    sure: Counter[tuple[int, UUID]] = Counter()
    for row in KeptCredit.objects.filter(speaker__in=list(person_of)):
        key = person_of[row.speaker_id], row.moment
        standing = [(statuses.get(int(pk)), ms) for pk, ms in row.takes.items()]
        whole[key] += row.erased_ms + sum(ms for it, ms in standing if it != Status.REJECTED)
        sure[key] += sum(ms for it, ms in standing if it == Status.ACCEPTED)
        sure[key] += 0 if row.in_doubt else row.erased_ms
    most: dict[int, Kept] = {}
    for (person, moment), ms in whole.items():
        so_far = most.get(person, Kept())
        most[person] = Kept(max(ms, so_far.ms), max(sure[person, moment], so_far.sure_ms))
    return most
