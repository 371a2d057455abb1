"""Takes checked a second in one campaign, by one Celery worker and by eight, far from the database.

`python -m tests.benchmarks.bench_scaling [TAKES]`

Two cores stand in for eight machines, so the takes are short and the files are in a folder.
"""

import socket
import socketserver
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress

from tests.benchmarks.browser_takes import real_speech
from tests.benchmarks.targets import Targets
from tests.support.clips import spliced, wav
from tests.support.production import Worker
from tests.support.programs import Postgres, Redis
from tests.support.server import Phone, Server, until

DELAY_S, WORKERS, TARGET, PHONES, PIECES = 0.002, 8, 4, 100, 5
SEND = """from collector.jobs import broker, queue
from collector.jobs.models import Job
jobs = Job.objects.filter(pk__in={})
jobs.update(**queue.due_in(0), sent_at=queue.timezone.now())
broker.announce(jobs.order_by("pk"))"""


@contextmanager
def delaying(port):
    """Yields the port of a relay that holds each request back by DELAY_S."""

    def relay(source, sink, delay_s):
        with suppress(OSError):
            while block := source.recv(2**16):
                if delay_s:
                    time.sleep(delay_s)
                sink.sendall(block)
            sink.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far:
                for each in (far, self.request):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=relay, args=(far, self.request, 0), daemon=True).start()
                relay(self.request, far, DELAY_S)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def upload(server, sql, count):
    """Returns the ids of the takes' jobs, which are held back until they are sent."""
    phones, speech = [Phone(server) for _ in range(PHONES)], real_speech()
    for number in range(count):
        answer = phones[number % PHONES].put(wav(spliced(speech, number, PIECES)))
        assert answer.status_code == 201
    sql("UPDATE jobs_job SET due_at = now() + interval '1 day' WHERE kind = 'fast_check'")
    return [pk for (pk,) in sql("SELECT id FROM jobs_job WHERE kind = 'fast_check' ORDER BY id")]


def takes_a_second(server, sql, jobs):
    server.python(SEND.format(jobs))
    left = "SELECT 1 FROM jobs_job WHERE id = ANY(%s) AND state <> 'done' LIMIT 1"
    until(lambda: not sql(left, jobs), "the checks", 600, 1)
    [(seconds,)] = sql(
        "SELECT extract(epoch FROM max(checked_at) - min(checked_at))::float FROM jobs_job "
        "JOIN recordings_recording AS take ON take.id = subject WHERE jobs_job.id = ANY(%s)",
        jobs,
    )
    return (len(jobs) - 1) / seconds


def main(count=1000):
    count, rates = int(count), {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() as postgres,
        Redis() as redis,
        delaying(postgres.port) as port,
        Server(folder, BATAO_LANES="fast", **postgres.environment | redis.environment) as server,
    ):
        sql, far = postgres.sql, postgres.url.replace(str(postgres.port), str(port))
        jobs = upload(server, sql, count + count // 4 + 20 * (1 + WORKERS))
        for workers, measured in ((1, count // 4), (WORKERS, count)):
            sql("DELETE FROM jobs_heartbeat")
            with Worker(server, "--jobs", str(workers), name=f"w{workers}", DATABASE_URL=far):
                time.sleep(5 + 2 * workers)  # Until they have loaded.
                for share in (20 * workers, measured):  # The first warms them up.
                    rates[workers], jobs = takes_a_second(server, sql, jobs[:share]), jobs[share:]
        [(copies,)] = sql("SELECT count(*) FROM recordings_flag WHERE name = 'duplicate'")
    ratio, targets = rates[WORKERS] / rates[1], Targets()
    figure = f"takes a second: {rates[1]:.1f} with one worker, {rates[WORKERS]:.1f} with {WORKERS}"
    targets.expect(ratio >= TARGET, f"{figure}; {ratio:.1f} times (target {TARGET})")
    print(f"       flagged as copies: {copies}")
    targets.finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
