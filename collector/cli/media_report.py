"""Prints the progress and the results of `batao media`. Import it after Django has started."""

from collections.abc import Sequence

from django.db.models import Count, QuerySet
from rich.console import Console

from collector.cli.terminal import echo
from collector.ingest.media import progress
from collector.ingest.media.models import Wanted


def wait_for(wanted: QuerySet[Wanted]) -> None:
    """Show a status line until all of these are fetched and checked."""
    with Console(stderr=True).status("Starting") as line:

        def show(to_fetch: int, to_check: int) -> None:
            line.update(f"{to_fetch:,} to fetch, {to_check:,} to check. Ctrl-C loses nothing.")

        progress.wait_until_done(wanted, show)


def print_status(wanted: QuerySet[Wanted], listed: Sequence[str]) -> bool:
    """Print the items in the `listed` states, then the totals. Return whether none failed."""
    for item in wanted.filter(state__in=listed).order_by("pk").iterator():
        cells = (item.state, item.media_id or "-", item.address, item.cause)
        echo("  ".join(cells).rstrip())
    counts = progress.count_by_state(wanted)
    states = [f"{counts[state]:,} {state}" for state in Wanted.State.values if counts[state]]
    echo(f"Media: {', '.join(states) or 'none'}.")
    skipped = wanted.filter(state=Wanted.State.SKIPPED).values_list("cause").annotate(Count("pk"))
    for cause, count in skipped.order_by("cause"):
        echo(f"Skipped {count:,}: {cause}.")
    statuses = progress.recordings_of(wanted).values_list("status").annotate(Count("pk"))
    if parts := [f"{count:,} {status}" for status, count in statuses.order_by("status")]:
        echo(f"Recordings: {', '.join(parts)}.")
    checks = progress.unfinished_checks(wanted).values_list("lane", "error").annotate(Count("pk"))
    for lane, error, count in checks.order_by("lane"):
        echo(f"Waiting for a worker of the {lane} lane: {count:,}. {error}".rstrip())
    return not counts[Wanted.State.FAILED]
