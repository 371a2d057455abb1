"""Runs a worker process that polls the job table. `batao serve` starts one for each lane."""

import time
from typing import NoReturn

from django.db import Error

from collector.jobs.lanes import FAST
from collector.jobs.process import WorkerProcess

POLL_S = 0.05


def poll(process: WorkerProcess) -> NoReturn:
    from collector.jobs import queue

    while True:
        try:
            job_id = queue.first_due(process.lane)
        except Error as error:
            process.wait_for_database(error)
            continue
        if job_id is None:
            time.sleep(POLL_S if process.lane == FAST else 5 * POLL_S)
        else:
            process.run(job_id)


if __name__ == "__main__":
    poll(WorkerProcess())
