"""`batao worker`: runs jobs from Redis, on any machine that shares the database and files."""

import click

from collector.cli.database import start_django


@click.command("worker")
@click.option("--jobs", type=click.IntRange(1), help="Processes to run. [default: one per core]")
def command(jobs: int | None) -> None:
    """Run a Celery worker. Needs REDIS_URL."""
    start_django()
    from django.conf import settings

    from collector.celery import app
    from collector.jobs.queue import LANES

    if not settings.REDIS_URL:
        raise click.ClickException(
            "Set REDIS_URL to use Celery. Without it, `batao serve` runs its own worker."
        )
    options = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    options.append(f"--queues={','.join(LANES)}")
    app.worker_main(["--quiet", "worker", *options, *([f"--concurrency={jobs}"] if jobs else [])])
