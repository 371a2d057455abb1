"""Sends and counts the messages that tell workers about jobs, all on Celery's own connections."""

import logging
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from collector.core import environment
from collector.core.refusals import Outage
from collector.jobs.models import Job

WARN_EVERY_S = 60
log = logging.getLogger(__name__)
_warned_at: dict[str, float] = {}


def announce(jobs: Iterable[Job]) -> None:
    """Send each job to its lane's queue. If Redis takes none, the sweep sends them later."""
    with _warning_of_outage():
        for job in jobs:
            _send(job.pk, job.lane)


def messages_waiting(lane: str) -> int | None:
    """Count the messages in a lane's queue. Return None while Redis is out of reach."""
    with _warning_of_outage():
        return _count(lane)
    return None


def probe() -> None:
    """Send a message as a job's is sent, count it and take it back. Raise Outage if that fails.

    It goes to a queue of its own, so it needs no worker and disturbs none.
    """
    from collector.celery import app

    name = f"probe-{uuid.uuid4().hex}"
    with _as_outage():
        _send(0, name)
        with app.connection_for_read() as reader:
            waiting = app.amqp.queues[name].bind(reader.default_channel)
            try:
                arrived = _count(name) == 1 and waiting.get(no_ack=True)
            finally:
                waiting.declare()  # A channel unbinds only what it has bound itself.
                waiting.delete()
    if not arrived:
        raise Outage("broker", "Redis took a message, and did not give it back.")


def _send(job_id: int, queue: str) -> None:
    from collector.celery import RUN_JOB, app

    # The least that version 2 of Celery's message protocol asks for. `send_task` costs twice this.
    headers = {"lang": "py", "task": RUN_JOB, "id": str(uuid.uuid4())}
    with app.producer_or_acquire() as producer:
        producer.publish([[job_id], {}, {}], routing_key=queue, headers=headers, serializer="json")


def _count(queue: str) -> int:
    from collector.celery import app

    with app.producer_or_acquire() as producer:
        return producer.channel.client.llen(queue)


@contextmanager
def _as_outage() -> Iterator[None]:
    from kombu.exceptions import OperationalError
    from redis import RedisError

    try:
        yield
    except (OperationalError, RedisError) as error:
        raise Outage("broker", environment.without_secrets(str(error))) from error


@contextmanager
def _warning_of_outage() -> Iterator[None]:
    """Log why Redis failed, in place of raising. Each cause is logged once a minute."""
    try:
        with _as_outage():
            yield
    except Outage as outage:
        cause, now = type(outage.__cause__).__name__, time.monotonic()
        if cause not in _warned_at or now - _warned_at[cause] > WARN_EVERY_S:
            _warned_at[cause] = now
            log.warning("Jobs cannot be sent to Redis, and wait in the database. %s", outage)
