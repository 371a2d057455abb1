"""Runs a worker process that gets its jobs through Celery. `batao worker` starts these."""

from collector.celery import RUN_JOB, app
from collector.jobs.process import WorkerProcess


def consume(process: WorkerProcess) -> None:
    @app.task(name=RUN_JOB)
    def run_job(job_id: int) -> None:
        process.run(job_id)

    # No pool: the supervisor keeps the processes and their limits, as it does without Celery.
    options = ["--pool=solo", "--concurrency=1", f"--queues={process.lane}"]
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", *options, *quiet])


if __name__ == "__main__":
    consume(WorkerProcess())
