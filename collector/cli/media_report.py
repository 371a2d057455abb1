"""What `batao media` prints. Import it after Django has started."""

from collections.abc import Sequence

import click
from django.db.models import Count, QuerySet
from rich.console import Console

from collector.ingest.media import progress
from collector.ingest.media.models import Wanted
from qc.files.text import UNPRINTABLE


def say(line: str) -> None:
    """Titles, ids and causes come from sites, and must not steer the terminal."""
    click.echo(UNPRINTABLE.sub("?", line))


def wait_for(wanted: QuerySet[Wanted]) -> None:
    with Console(stderr=True).status("Starting") as line:

        def show(to_fetch: int, to_check: int) -> None:
            line.update(f"{to_fetch:,} to fetch, {to_check:,} to check. Ctrl-C loses nothing.")

        progress.see_through(wanted, show)


def describe(wanted: QuerySet[Wanted], listed: Sequence[str]) -> bool:
    """Returns whether nothing has failed."""
    for item in wanted.filter(state__in=listed).order_by("pk").iterator():
        cells = (item.state, item.media_id or "-", item.address, item.cause)
        say("  ".join(cells).rstrip())
    counts = progress.counts(wanted)
    states = [f"{counts[state]:,} {state}" for state in Wanted.State.values if counts[state]]
    say(f"Media: {', '.join(states) or 'none'}.")
    skipped = wanted.filter(state=Wanted.State.SKIPPED).values_list("cause").annotate(Count("pk"))
    for cause, count in skipped.order_by("cause"):
        say(f"Skipped {count:,}: {cause}.")
    statuses = progress.recordings_of(wanted).values_list("status").annotate(Count("pk"))
    if parts := [f"{count:,} {status}" for status, count in statuses.order_by("status")]:
        say(f"Recordings: {', '.join(parts)}.")
    checks = progress.checks_of(wanted).values_list("lane", "error").annotate(Count("pk"))
    for lane, error, count in checks.order_by("lane"):
        say(f"Waiting for a worker of the {lane} lane: {count:,}. {error}".rstrip())
    return not counts[Wanted.State.FAILED]
