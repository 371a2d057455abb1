"""Configures the Celery app. A message only says "look at this job": the job table is the truth.

Every message and every worker names its lane's queue, so there is no default queue to set.
"""

from celery import Celery

from collector.core import environment, redis_address

RUN_JOB = "batao.run_job"
REDIS = redis_address.read(environment.redis_url())

# Without Celery's Django fix-up, which would open a new database connection for every job.
app = Celery("batao", broker=REDIS.url or None, fixups=[])
app.conf.update(
    broker_use_ssl=REDIS.tls,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # Moot here, but unset it warns.
    worker_hijack_root_logger=False,
    # With Redis down, an upload must still be answered at once; the sweep sends the job later.
    task_publish_retry=False,
    broker_transport_options={
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
        "max_retries": 0,
        # An acknowledgement that fails as Redis restarts would hold the worker's one slot for good.
        "ack_emulation": False,
    },
    broker_connection_max_retries=None,
)
