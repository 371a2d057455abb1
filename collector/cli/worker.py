"""Runs jobs from Redis on any machine that shares the database and files, as `batao worker`."""

import os
import signal
from contextlib import suppress

import click

from collector.cli.database import start_django
from collector.jobs.lanes import DEEP, FAST


@click.command("worker")
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    help="Processes for each of the fast and deep lanes. Default: one fast per core, one deep.",
)
def command(jobs: int | None) -> None:
    """Run Celery workers for the lanes in BATAO_LANES. Needs REDIS_URL."""
    start_django()
    from django.conf import settings

    from collector.jobs.supervisor import workers

    if not settings.REDIS_URL:
        raise click.ClickException(
            "Set REDIS_URL to use Celery. Without it, `batao serve` runs its own worker."
        )
    if not settings.LANES:
        raise click.ClickException("BATAO_LANES is empty, so this worker has nothing to do.")
    counts = {FAST: jobs or os.cpu_count() or 1, DEEP: jobs or 1}
    processes = [lane for lane in settings.LANES for _ in range(counts.get(lane, 1))]
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), workers("consumer", processes):
        click.echo(f"Working on: {', '.join(settings.LANES)}. Ctrl-C stops it.")
        while True:
            signal.pause()
