"""The Celery app. Messages only say "look at this job": the job table is the truth."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collector.settings")

app = Celery("batao", broker=os.environ.get("REDIS_URL"), include=["collector.jobs.tasks"])
app.conf.update(
    task_ignore_result=True,
    task_default_queue="fast",
    worker_prefetch_multiplier=1,
    # With Redis down, an upload must still be answered at once; the sweep sends the job later.
    task_publish_retry=False,
    broker_transport_options={"socket_connect_timeout": 1, "max_retries": 0},
    broker_connection_max_retries=None,
)
