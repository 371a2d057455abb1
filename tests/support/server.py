"""A real `batao serve`, on a free loopback port, and a client that talks HTTP to it."""

import atexit
import os
import re
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from collections import deque
from contextlib import closing, suppress
from pathlib import Path

import requests

BATAO = str(Path(sys.executable).with_name("batao"))
PASSED_OVER = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL")
# Below the ports that the system hands to outgoing connections and to servers that ask for any.
PORTS = range(15_000, 32_000)
_claims = deque()
CLAIMS_KEPT = 200


def free_port():
    """A loopback port that stays free while its server has not started, or is stopped.

    Test processes claim a TCP port from each other by holding a UDP port that stands for it. That
    has another number, since Caddy listens on both protocols.
    """
    while True:
        port = secrets.choice(PORTS)
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(("127.0.0.1", port + len(PORTS)))
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            claim.close()
            continue
        _claims.append(claim)
        if len(_claims) > CLAIMS_KEPT:
            _claims.popleft().close()
        return port


@atexit.register
def _release_ports():
    for claim in _claims:
        claim.close()


def until(condition, what, patience_s=60, every_s=0.05):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(every_s)
    return result


class Server:
    def __init__(self, folder, *options, batao=BATAO, **environment):
        self.folder = Path(folder)
        self.data = self.folder / "data"
        self.port = free_port()
        self.url = f"http://localhost:{self.port}"
        self.command = [batao, "serve", "--demo", "--port", str(self.port), *options]
        inherited = {name: value for name, value in os.environ.items() if name not in PASSED_OVER}
        self.environment = (
            inherited | {"BATAO_DATA_DIR": str(self.data), "BATAO_LANES": "fast,slow"} | environment
        )

    def starting_from(self, data):
        """Copies in a data folder, which is quicker than migrating an empty one."""
        shutil.copytree(data, self.data)
        return self

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self.folder / "server.log").open("w") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        until(lambda: "is running" in self.log or self.process.poll() is not None, "the server")
        assert self.process.poll() is None, self.log

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(30)

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup/\S+", self.log).group()

    def workers(self, lane="fast"):
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                runs = (
                    f"collector.jobs.embedded\0{lane}".encode()
                    in (process / "cmdline").read_bytes()
                )
                if runs and str(self.data).encode() in (process / "environ").read_bytes():
                    found.append(int(process.name))
        return found

    def sql(self, statement, *values):
        with (
            closing(sqlite3.connect(self.data / "batao.sqlite3", timeout=30)) as database,
            database,
        ):
            return database.execute(statement, values).fetchall()

    def python(self, code):
        """Runs code in the server's Django, for set-up that has no endpoint."""
        start = "from collector.cli.database import start_django; start_django()\n"
        command = [sys.executable, "-c", start + code]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


class Phone:
    """One speaker's app."""

    def __init__(self, server, slug="demo"):
        self.http = requests.Session()
        campaign = self.http.get(f"{server.url}/api/v1/campaigns/{slug}").json()
        profile = {
            "name": "Test Speaker",
            "birth_year": 1999,
            "birth_month": 1,
            "gender": "undisclosed",
            "answers": {q["key"]: q["choices"][0]["value"] for q in campaign["questions"]},
            "consent_version": campaign["consent"]["version"],
        }
        joined = self.http.post(f"{server.url}/api/v1/campaigns/{slug}/speakers", json=profile)
        assert joined.status_code == 201, joined.text
        self.http.headers["Authorization"] = f"Bearer {joined.json()['token']}"
        self.url = f"{server.url}/api/v1/speakers/{joined.json()['id']}"

    def get(self, path):
        response = self.http.get(f"{self.url}/{path}", timeout=30)
        response.raise_for_status()
        return response.json()

    def put(self, audio, stimulus=None, take=None):
        return self.http.put(
            f"{self.url}/recordings/{take or uuid.uuid4()}",
            data={"stimulus": stimulus or self.get("stimuli")[0]["id"]},
            files={"audio": audio},
            timeout=60,
        )

    def settled(self, patience_s=60):
        until(lambda: not self.get("progress")["pending"], "the checks", patience_s, 0.15)
        return self.get("progress")
