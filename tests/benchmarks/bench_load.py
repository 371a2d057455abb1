"""A lecture hall at once, a burst, and slow phones, on a laptop's set-up and on production's.

`python -m tests.benchmarks.bench_load [laptop|production] [--minutes N] [--speakers N]
[--only PART]`
"""

import argparse
import asyncio
import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks import crowd
from tests.benchmarks.distinct_takes import distinct_takes
from tests.benchmarks.targets import Targets
from tests.support.needs import ROOT
from tests.support.production import Production
from tests.support.server import Server

AT_ONCE = {"laptop": 1000, "production": 600}
CARRIED = {"laptop": 750, "production": 400}  # While those are missed, these must not be.
EVERY_S, BURST, BURST_PHONES, TRICKLING = 30, 1600, 400, 200
WARM_UP = 200
UPLOAD_TARGET_S, CREDIT_TARGET_S = 0.25, 3
SEARCHES_LEFT = """from collector.jobs.models import Job
print(Job.objects.filter(kind="copy_search").exclude(state="done").count())"""
FORGET_JOINS = """from collector.core.limits.models import Usage
Usage.objects.filter(key__startswith="joins-minute").delete()"""
targets = Targets()


@contextmanager
def installation(set_up):
    """The server, and each part's first process by name."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        if set_up == "laptop":
            server, others = running.enter_context(Server(folder)), {}
        else:
            stack = running.enter_context(Production(Path(folder)))
            server, worker = stack.server, running.enter_context(stack.worker())
            others = {"workers": worker, "PostgreSQL": stack.postgres, "Redis": stack.redis}
        server.python("from tests.benchmarks.bench_load import prepare; prepare()")
        yield server, {name: part.process.pid for name, part in ({"web": server} | others).items()}


def set_up_of(parts):
    return "production" if "PostgreSQL" in parts else "laptop"


def prepare():
    from django.db import connection

    from collector.campaigns.models import Campaign
    from tests.benchmarks.synthetic import fill_pool

    fill_pool(Campaign.objects.get())
    connection.cursor().execute("CREATE TABLE bare_upload (name text PRIMARY KEY)")


def cpu_by_part(parts):
    spent = Counter({"load generator": time.process_time()})
    names = {pid: name for name, pid in parts.items()}
    for child in psutil.Process().children():
        for process in [child, *child.children(recursive=True)]:
            with suppress(psutil.Error):
                embedded = "collector.jobs.embedded" in process.cmdline()
                name = "S3" if process.name() == "weed" else names.get(child.pid, "other")
                spent["workers" if embedded else name] += sum(process.cpu_times()[:2])
    return spent


def expect_prompt(label, tally):
    upload, credit = (np.percentile(times, [50, 95]) for times in (tally.upload_s, tally.credit_s))
    targets.expect(
        not tally.errors, f"{label}: {dict(tally.statuses)}, errors {dict(tally.errors)}"
    )
    targets.expect(
        upload[1] <= UPLOAD_TARGET_S, "  upload {:.0f} ms, p95 {:.0f} ms".format(*upload * 1000)
    )
    targets.expect(credit[1] <= CREDIT_TARGET_S, "  credit {:.2f} s, p95 {:.2f} s".format(*credit))


async def warmed_up(server, count):
    phones = []
    while len(phones) < count:  # People would take minutes over what these do in seconds.
        server.python(FORGET_JOINS)
        phones += await crowd.join(server.port, min(500, count - len(phones)))
    # A hall fills gradually, so its workers have all started by the time that it is full.
    await crowd.speak(phones[:WARM_UP], distinct_takes(WARM_UP), 1, random.Random(0))
    await asyncio.sleep(10)
    return phones


async def steady(server, parts, wanted):
    speakers = wanted.speakers or CARRIED[set_up_of(parts)]
    tally, _ = await hall(server, parts, speakers, wanted.minutes)
    expect_prompt(f"{speakers} speakers for {wanted.minutes:g} min", tally)


async def full(server, parts, wanted):
    speakers = AT_ONCE[set_up_of(parts)]
    tally, takes_a_second = await hall(server, parts, speakers, wanted.minutes)
    label, credit_s = f"{speakers} speakers", np.percentile(tally.credit_s, 95)
    targets.expect(
        not tally.errors, f"{label}: {dict(tally.statuses)}, errors {dict(tally.errors)}"
    )
    targets.expect(
        credit_s <= CREDIT_TARGET_S,
        f"  credit p95 {credit_s:.1f} s; upload median {np.median(tally.upload_s) * 1000:.0f} ms",
        name=f"speakers kept up with, {set_up_of(parts)}",
        value=takes_a_second * EVERY_S,
    )


async def hall(server, parts, speakers, minutes):
    """Prints what a take cost. Returns the tally, and the takes credited a second."""
    takes = distinct_takes(WARM_UP + round(speakers * minutes * 60 / EVERY_S))[WARM_UP:]
    phones = await warmed_up(server, speakers)
    before, started = cpu_by_part(parts), time.monotonic()
    tally = await crowd.speak(phones, takes, EVERY_S, random.Random(1))
    spent, took = cpu_by_part(parts) - before, time.monotonic() - started
    for name, seconds in spent.most_common():
        each_ms = seconds / len(takes) * 1000
        print(f"         {name}: {seconds / took:.0%} of a core, {each_ms:.1f} ms a take")
    print(f"         copy searches left: {server.python(SEARCHES_LEFT)}")
    return tally, len(takes) / took


async def burst(server, parts, _wanted):
    takes = distinct_takes(WARM_UP + BURST)[WARM_UP:]
    phones = await warmed_up(server, BURST_PHONES)
    bare = Server(server.folder, *server.command[5:], **server.environment)
    bare.environment |= {"DJANGO_SETTINGS_MODULE": "tests.benchmarks.bare_upload"}
    bare.environment |= {"PYTHONPATH": str(ROOT), "BATAO_LANES": "slow"}
    with bare:
        for phone in phones:
            phone.port = bare.port
        await crowd.burst(phones, takes[:400], "/bare")  # Neither side pays for a cold start.
        bare_rate, bare_failures = await crowd.burst(phones, takes, "/bare")
    assert not bare_failures, bare_failures[:3]
    for phone in phones:
        phone.port = server.port
    started = time.monotonic()
    rate, failures = await crowd.burst(phones, takes)
    targets.expect(not failures, f"burst of {BURST}: {len(failures)} failures")
    figure = f"  {rate:.0f} takes a second; bare view {bare_rate:.0f}; ratio {rate / bare_rate:.2f}"
    name = f"burst, {set_up_of(parts)}"
    targets.expect(
        rate >= bare_rate / 2, f"{figure} (target 0.5)", name=name, value=rate / bare_rate
    )
    for phone in phones:
        while (await phone.ask("GET", f"{phone.path}/progress"))["pending"]:
            await asyncio.sleep(0.5)
    print(f"         all checked {time.monotonic() - started:.0f} s after it began")


async def trickle(server, _parts, _wanted):
    """Takes of 130 kB need 26 s at that rate, so all are on their way while the others speak."""
    takes = distinct_takes(WARM_UP + TRICKLING + 200)[WARM_UP:]
    phones = await warmed_up(server, TRICKLING + 100)
    slow, others = phones[:TRICKLING], phones[TRICKLING:]
    alone = await crowd.speak(others, takes[-200:-100], 15, random.Random(2))
    expect_prompt("100 speakers alone", alone)
    sending = [p.upload(t.read_bytes(), trickle=True) for p, t in zip(slow, takes, strict=False)]
    arriving = asyncio.gather(*sending)
    beside = await crowd.speak(others, takes[-100:], 15, random.Random(2))
    await arriving
    expect_prompt(f"the same beside {TRICKLING} uploads at 5 kB/s", beside)


def main():
    parts = {part.__name__: part for part in (steady, full, burst, trickle)}
    options = argparse.ArgumentParser()
    options.add_argument("set_ups", nargs="*", default=["laptop", "production"])
    options.add_argument("--minutes", type=float, default=5)
    options.add_argument("--speakers", type=int)
    options.add_argument("--only", choices=parts, action="append")
    wanted = options.parse_args()
    for set_up in wanted.set_ups:
        print(f"\n{set_up}", flush=True)
        for name in wanted.only or parts:
            with installation(set_up) as (server, processes):
                asyncio.run(parts[name](server, processes, wanted))
    targets.finish()


if __name__ == "__main__":
    main()
