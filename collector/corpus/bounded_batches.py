"""Splits recordings into batches that fit in memory, whether they last seconds or hours."""

from collections.abc import Iterable, Iterator, Sequence

from django.db.models.expressions import RawSQL

from collector.recordings.models import Recording

MOST_MS = 20 * 3_600_000


def listed(pks: Iterable[int]) -> RawSQL:
    """Return ids for an `__in` filter. Django takes longer over a list than the query does."""
    return RawSQL(",".join(map(str, map(int, pks))) or "NULL", [])


def batches(pks: Sequence[int], most: int) -> Iterator[list[int]]:
    """Yield the ids in the order given, at most `most` and about MOST_MS of audio at a time.

    No cursor stays open between batches.
    """
    for start in range(0, len(pks), most):
        some = list(pks[start : start + most])
        lengths = dict(
            Recording.objects.filter(pk__in=listed(some)).values_list("pk", "duration_ms")
        )
        batch: list[int] = []
        total_ms = 0
        for pk in some:
            if total_ms >= MOST_MS:
                yield batch
                batch, total_ms = [], 0
            batch.append(pk)
            total_ms += lengths.get(pk) or 0
        yield batch
