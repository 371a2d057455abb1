"""Gathers Prometheus metrics. No label names a person, a campaign or a recording."""

from collections.abc import Iterator, Mapping

from django.db import Error
from django.db.models import Count
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from collector.jobs.backlog import backlogs
from collector.jobs.heartbeats import live_workers
from collector.recordings.models import Recording

REQUESTS = Counter(
    "batao_requests", "Requests answered.", ["method", "route", "status"], registry=None
)
LATENCY = Histogram(
    "batao_request_seconds",
    "Time to answer a request that has fully arrived.",
    ["method", "route"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=None,
)
QUEUE = {
    "due": ("batao_jobs_due", "Jobs that could start now."),
    "running": ("batao_jobs_running", "Jobs that a worker holds."),
    "retrying": ("batao_jobs_retrying", "Jobs that wait after an error or an outage."),
    "failed": ("batao_jobs_failed", "Jobs set aside after their last attempt."),
    "oldest_s": ("batao_oldest_job_seconds", "How long the oldest due job has waited."),
}


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    REQUESTS.labels(method, route, status).inc()
    LATENCY.labels(method, route).observe(seconds)


def exposition() -> bytes:
    """Return every web process's counts and the database's gauges, in Prometheus's format."""
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    registry.register(_DatabaseGauges())
    return generate_latest(registry)


class _DatabaseGauges(Collector):
    def collect(self) -> list[GaugeMetricFamily]:
        try:
            gauges = list(_gauges())
        except Error:  # The request counts matter most just then.
            gauges = []
        up = GaugeMetricFamily("batao_database_up", "1 if the database answers.", bool(gauges))
        return [up, *gauges]


def _gauges() -> Iterator[GaugeMetricFamily]:
    lanes = backlogs()
    for field, (name, meaning) in QUEUE.items():
        figures = {lane: getattr(backlog, field) for lane, backlog in lanes.items()}
        yield _gauge(name, meaning, "lane", figures)

    yield _gauge("batao_workers", "Workers that reported lately.", "lane", live_workers())
    # In the order of an index, which then answers alone.
    counts = Recording.objects.values_list("campaign", "status").annotate(count=Count("*"))
    recordings = dict.fromkeys(Recording.Status.values, 0)
    for _campaign, status, count in counts:
        recordings[status] += count
    yield _gauge("batao_recordings", "Recordings in all campaigns.", "status", recordings)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
