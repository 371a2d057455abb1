"""Runs a command with a hard limit on its memory, and measures it."""

import subprocess
import sys
from typing import NamedTuple

from tests.support.needs import program
from tests.support.server import Server

CAP_MB = 1024
# A small go-between, since a child's peak starts at the size of the process that started it.
MEASURE = """
import resource, subprocess, sys, time
started = time.monotonic()
status = subprocess.run(sys.argv[1:], stderr=sys.stdout, timeout=400).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu_s = used.ru_utime + used.ru_stime
print(time.monotonic() - started, cpu_s, used.ru_maxrss / 1024, file=sys.stderr)
sys.exit(status)
"""


class Outcome(NamedTuple):
    status: int
    output: str
    seconds: float
    cpu_s: float
    peak_mb: float


def under_cap(command):
    """RLIMIT_DATA counts all writable memory, touched or not, in each process."""
    return [program("prlimit"), f"--data={CAP_MB * 2**20}", *map(str, command)]


def run_capped(command, environment=None):
    measured = [sys.executable, "-S", "-c", MEASURE, *under_cap(command)]
    done = subprocess.run(measured, env=environment, capture_output=True, text=True)
    return Outcome(done.returncode, done.stdout, *map(float, done.stderr.split()))


def capped_server(folder, **environment):
    """Its workers inherit the cap."""
    server = Server(folder, **environment)
    server.command = under_cap(server.command)
    return server
