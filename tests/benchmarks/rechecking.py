"""Checks the uploaded takes afresh, and prints what a take cost. It runs in the server's Django."""

import json
import statistics
import time
from contextlib import suppress

import psutil
from django.db import transaction
from django.utils import timezone

from collector.checks import fingerprint_index
from collector.checks.models import StoredFingerprint
from collector.jobs import broker, queue
from collector.jobs.models import Job
from collector.recordings import credit
from collector.recordings.models import Flag, Recording
from qc.audio.fingerprint import Fingerprint
from tests.support.server import until


def cpu_s(pids):
    spent = 0
    for parent in map(psutil.Process, pids):
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                spent += sum(process.cpu_times()[:4])
    return spent


def measure(pids, limit, announce):
    takes = list(Recording.objects.filter(speaker__isnull=False).order_by("pk")[:limit])
    jobs = Job.objects.filter(kind="fast_check", subject__in=[take.pk for take in takes])
    until(lambda: not queue.due().filter(lane="fast").exists(), "the first checks", 600, 0.5)
    until(lambda: not jobs.exclude(state="done").exists(), "the last of them")
    with transaction.atomic():
        for take in takes:
            fingerprint_index.remove(take)
        Flag.objects.filter(recording__in=takes).delete()
        Recording.objects.filter(pk__in=[take.pk for take in takes]).update(checked_at=None)
        credit.settle(takes)
    now, before, started = timezone.now(), cpu_s(pids), time.monotonic()
    jobs.update(state="waiting", attempts=0, due_at=now, sent_at=now)
    if announce:
        broker.announce(jobs.order_by("subject"))
    unfinished = Job.objects.filter(lane="fast", state__in=["waiting", "running"])
    until(lambda: not unfinished.exists(), "the checks", 600, 0.25)
    cost = {"cpu_ms": cpu_s(pids) - before, "wall_ms": time.monotonic() - started}
    cost = {name: seconds * 1000 / len(takes) for name, seconds in cost.items()}
    flagged = Flag.objects.filter(recording__in=takes, name="duplicate").count()
    print(json.dumps(cost | {"flagged": flagged, "hits": _chance_hits(takes)}))


def _chance_hits(takes):
    """The mean and the most rows of synthetic recordings that a take's lookup finds."""
    last_real = Recording.objects.filter(speaker__isnull=False).latest("pk").pk
    stored = StoredFingerprint.objects.filter(recording__in=takes)
    probes = (Fingerprint.from_bytes(each.data).probe_keys() for each in stored)
    hits = [sum(pk > last_real for _, pk in fingerprint_index._hits(keys)) for keys in probes]
    return [round(statistics.mean(hits)), max(hits)]
