"""The whole deep lane in `batao serve`, and what its backlog does to the fast lane."""

import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from qc.speech.pipeline import Plan, prepare
from tests.benchmarks.bench_service import p95, peak_mb, real_takes
from tests.benchmarks.targets import Targets
from tests.support.server import Phone, Server, until

MODEL = "openai/whisper-base"
TIMES_REAL_TIME, MOST_MB = 20, 2000
UNDONE = "SELECT count(*) FROM jobs_job WHERE lane = 'deep' AND state != 'done'"


def cpu_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def upload_to_credit_ms(server, takes):
    times, chance = [], random.Random(1)
    for take in takes:
        phone = Phone(server)
        stimulus = phone.get("stimuli?count=30")[0]["id"]
        time.sleep(chance.uniform(0, 0.05))  # Or uploads would fall in step with the worker.
        started = time.perf_counter()
        phone.put(take, stimulus)
        until(lambda p=phone: not p.get("progress")["pending"], "the check", every_s=0.01)
        times.append((time.perf_counter() - started) * 1000)
    return times


@contextmanager
def after_the_first_half(takes, lanes):
    """Both sides get the same takes in the same order, since later ones cost more to index."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, BATAO_WHISPER_MODEL=MODEL) as server,
    ):
        upload_to_credit_ms(server, takes)
        server.stop()
        server.environment["BATAO_LANES"] = lanes
        server.start()
        time.sleep(2)
        yield server


def main(count):
    prepare(Plan(speech_model=MODEL))
    takes = (real_takes() * -(-count // 40))[:count]
    first, second = takes[: count // 2], takes[count // 2 :]
    with after_the_first_half(first, "fast,slow") as server:
        idle = upload_to_credit_ms(server, second)
    with after_the_first_half(first, "fast,slow,deep") as server:
        until(lambda: server.sql("SELECT 1 FROM checks_draft"), "the first batch", 300)
        busy = upload_to_credit_ms(server, second)
        assert server.sql(UNDONE)[0][0] > count // 4, "The backlog ran out too soon to compare."
        until(lambda: not server.sql(UNDONE)[0][0], "the backlog", 10 * count, every_s=1)
        [worker] = server.workers("deep")
        [(audio_s,)] = server.sql("SELECT sum(duration_ms) / 1000.0 FROM recordings_recording")
        speed, memory = audio_s / cpu_s(worker), peak_mb(worker)
    print(f"{count} takes of 16 s with {MODEL}; the worker's whole CPU time, start-up included:")
    targets = Targets()
    figure = f"{speed:.1f} times real time per core (target {TIMES_REAL_TIME})"
    targets.expect(speed >= TIMES_REAL_TIME, figure)
    targets.expect(memory <= MOST_MB, f"{memory:.0f} MB (target {MOST_MB})")
    for name, times in (("no deep worker", idle), ("a deep backlog", busy)):
        print(
            f"  upload to credit with {name}: {statistics.median(times):.0f} / {p95(times):.0f} ms"
        )
    added = statistics.median(busy) - statistics.median(idle)
    figure = f"the median changes by {added:+.0f} ms (target: no rise)"
    targets.expect(added <= 0, figure, name="ms added to credit by a deep backlog", value=added)
    targets.finish()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
