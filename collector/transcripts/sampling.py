"""A seeded, stratified sample. Plain functions, with no database."""

import hashlib
import heapq
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from collector.refusals import Refusal

Held = TypeVar("Held")


def quotas(sizes: Mapping[str, int], wanted: int, minimum: int) -> dict[str, int]:
    """In proportion, except that each group gets `minimum`, or all that it has."""
    if wanted > (available := sum(sizes.values())):
        raise Refusal("too_few", f"Only {available:,} recordings can go into a gold set.")
    given = {group: min(minimum, size) for group, size in sizes.items()}
    if (least := sum(given.values())) > wanted:
        raise Refusal(
            "too_small",
            f"At least {minimum:,} from each of {len(sizes):,} groups makes {least:,} recordings. "
            "Draw more, lower the minimum, or group by fewer questions.",
        )

    def claim(group: str) -> tuple[float, str]:  # Sainte-Laguë's method.
        return (given[group] + 0.5) / sizes[group], group

    claims = sorted(claim(group) for group in sizes if given[group] < sizes[group])
    for _ in range(wanted - least):
        _share, group = heapq.heappop(claims)
        given[group] += 1
        if given[group] < sizes[group]:
            heapq.heappush(claims, claim(group))
    return given


def pick(
    speakers: Mapping[str, Held],
    clips_of: Callable[[Held], Sequence[int]],
    wanted: int,
    each: int,
    seed: int,
) -> list[int]:
    """`each` clips from one speaker after another, and round again if that is too few."""

    def lot(name: object) -> bytes:  # Unlike a shuffle, the same in any order and any Python.
        return hashlib.sha256(f"{seed}:{name}".encode()).digest()

    picked: list[int] = []
    later: list[tuple[int, int, int]] = []
    for place, speaker in enumerate(sorted(speakers, key=lot)):
        if len(picked) >= wanted:
            break
        clips = sorted(clips_of(speakers[speaker]), key=lot)
        picked += clips[:each]
        later += [(turn, place, clip) for turn, clip in enumerate(clips[each:])]
    return [*picked, *(clip for _turn, _place, clip in sorted(later))][:wanted]
