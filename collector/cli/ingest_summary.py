"""What `batao ingest` did, or would do, for a person to read."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collector.recordings.models import Source
    from collector.workflows.ingest.planning import Summary

UNMATCHED_SHOWN = 20


def lines(source: "Source", layout: str, summary: "Summary", dry_run: bool) -> Iterator[str]:
    for problem in summary.problems:
        yield f"{problem.where}: {problem.cause}"
    yield f'Source "{source.name}", layout {layout}, licence {source.licence}.'
    yield (
        f"{'Would add' if dry_run else 'Added'} {summary.added:,} recording(s) "
        f"({summary.seconds / 60:,.1f} min) of {summary.speakers:,} speaker(s), "
        f"{summary.with_text:,} with text."
    )
    counts = {
        "Already there": summary.already_there,
        "Deleted or withdrawn earlier, and left out": summary.erased,
        "Held for review": summary.held,
        "Speakers in two of the collection's splits, and so in train": summary.in_two_splits,
        "Problems, named above": len(summary.problems),
    }
    yield from (f"{what}: {count:,}." for what, count in counts.items() if count)
    if summary.unmatched:
        yield "Not among the campaign's questions or choices, so kept but never released:"
    for what, speakers in list(summary.unmatched.items())[:UNMATCHED_SHOWN]:
        yield f"  {what}, for {speakers:,} speaker(s)"
    if (more := len(summary.unmatched) - UNMATCHED_SHOWN) > 0:
        yield f"  and {more:,} more, which --json lists"
    if dry_run:
        yield "This was a dry run: nothing was written."
