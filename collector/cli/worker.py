"""`batao worker`: runs jobs from Redis, on any machine that shares the database and files."""

import os
import signal
import subprocess
import sys

import click

from collector.cli.database import start_django


@click.command("worker")
@click.option("--jobs", type=click.IntRange(1), help="Processes for a lane. Default: one per core.")
def command(jobs: int | None) -> None:
    """Run Celery workers for the lanes in BATAO_LANES. Needs REDIS_URL."""
    start_django()
    from django.conf import settings

    if not settings.REDIS_URL:
        raise click.ClickException(
            "Set REDIS_URL to use Celery. Without it, `batao serve` runs its own worker."
        )
    if len(settings.LANES) == 1:
        _work(settings.LANES[0], jobs)
    else:
        _start_each(settings.LANES)


def _work(lane: str, jobs: int | None) -> None:
    from collector.celery import app

    processes = 1 if lane == "slow" else jobs or os.cpu_count()
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    options = [f"--queues={lane}", f"--hostname={lane}@%h", f"--concurrency={processes}", *quiet]
    app.worker_main(["--quiet", "worker", *options])


def _start_each(lanes: list[str]) -> None:
    """A pool for each lane, since in a shared one the deep lane would take every process."""
    again = [sys.executable, *sys.argv]
    workers = [
        subprocess.Popen(again, env=os.environ | {"BATAO_LANES": lane}, start_new_session=True)
        for lane in lanes
    ]
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        os.wait()
        raise click.ClickException("A lane's worker stopped, so the others were stopped too.")
    except KeyboardInterrupt:
        pass
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.wait()
