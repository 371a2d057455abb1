"""Real PostgreSQL and Redis servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.needs import program
from tests.services.server import free_port, until


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **{"stdout": subprocess.DEVNULL} | options)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _accepts(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True


@contextmanager
def redis(port=None):
    port = port or free_port()
    with running(
        [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    ):
        until(lambda: _listens(port), "Redis")
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def postgres():
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), reverse=True)
    initdb = Path(program("initdb", *debian))
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        create = [initdb, "-D", folder, "-U", "batao", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, **options)
        serve = [initdb.with_name("postgres"), "-D", folder, "-k", folder, "-h", "127.0.0.1"]
        with running([*serve, "-p", str(port)], **options):
            url = f"postgresql://batao@127.0.0.1:{port}/postgres"
            until(lambda: _accepts(url), "PostgreSQL")
            yield url
