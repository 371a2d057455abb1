"""Remembers the credit that a person had when they erased takes, so that their pay stands.

They are paid for whichever is more: the credit that they had then, or the credit that they have
now. So erasing and recording again earns nothing twice. Call all of this in a transaction, under
the campaign's lock.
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


def record_credit(person: Speaker, *, in_doubt: bool) -> None:
    """Record the credit that a person has now, before they erase takes.

    Each merged speaker gets a row, so that each keeps only their own if they are separated.
    """
    credited = Recording.objects.filter(speaker__in=person.same_person(), credited_ms__gt=0)
    takes: dict[int, dict[str, int]] = defaultdict(dict)
    for speaker, pk, credited_ms in credited.values_list("speaker", "pk", "credited_ms"):
        takes[speaker][str(pk)] = credited_ms
    moment = uuid4()
    KeptCredit.objects.bulk_create(
        KeptCredit(speaker_id=speaker, moment=moment, takes=own, in_doubt=in_doubt)
        for speaker, own in takes.items()
    )


def record_erasure(erased: Sequence[Recording], *, in_doubt: bool) -> None:
    """Replace erased takes in the kept credit with their total time, less the rejected ones.

    Nobody can review these takes again, so only their seconds are kept.
    """
    statuses = {str(take.pk): take.status for take in erased}
    rows = list(KeptCredit.objects.filter(speaker__in={take.speaker_id for take in erased}))
    for row in rows:
        for pk in row.takes.keys() & statuses.keys():
            credited_ms = row.takes.pop(pk)
            if statuses[pk] != Status.REJECTED:
                row.erased_ms += credited_ms
                row.in_doubt |= in_doubt or statuses[pk] != Status.ACCEPTED
    KeptCredit.objects.bulk_update(rows, ["takes", "erased_ms", "in_doubt"])


def by_person(person_of: Mapping[int | None, int], statuses: Mapping[int, str]) -> dict[int, Kept]:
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
