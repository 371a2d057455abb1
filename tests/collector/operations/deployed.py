"""Runs the commands in deploy/ as plain processes.

Only what a container or a host would supply is replaced: paths, host names and ports. The files'
0.0.0.0 becomes 127.0.0.1, and Caddy signs its own certificate for localhost.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from qc.weights import models_dir
from tests.support.needs import ROOT, program
from tests.support.programs import Postgres, Redis, running
from tests.support.server import BATAO, free_port

DEPLOY = ROOT / "deploy"


class Service(NamedTuple):
    command: list
    environment: dict


def compose(folder, settings):
    """The Compose file as Compose understands it, with `settings` in its .env."""
    shutil.copy(DEPLOY / "compose.yaml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    command = [program("docker-compose"), "config", "--format=json"]
    return subprocess.run(
        command, cwd=folder, env={"HOME": str(folder)}, capture_output=True, text=True
    )


def compose_services(folder, settings):
    services = json.loads(compose(folder, settings).stdout)["services"]
    image = dict(re.findall(r"\b(BATAO_\w+)=(\S+)", (DEPLOY / "Dockerfile").read_text()))
    found = {}
    for name, service in services.items():
        environment = (image if service["image"] == "batao" else {}) | service.get(
            "environment", {}
        )
        found[name] = Service(service["command"], environment)
        if check := service.get("healthcheck"):
            found[f"{name} health"] = Service(check["test"][1:], environment)
    return found


def unit(name, instance=""):
    def lines(path):
        text = (DEPLOY / "systemd" / path).read_text().replace("%i", instance)
        return re.findall(r"^(\w+)=(.*)$", text, re.MULTILINE)

    keys = dict(lines(name))
    environment = dict(pair.split("=", 1) for pair in shlex.split(keys.get("Environment", "")))
    environment |= dict(lines(Path(keys["EnvironmentFile"]).name))
    command = re.sub(r"\$\{(\w+)\}", lambda match: environment[match[1]], keys["ExecStart"])
    return Service(shlex.split(command), environment)


class ComposePostgres(Postgres):
    def __init__(self, service):
        super().__init__()
        self.service = service

    def command(self):
        logged = ["-c", "logging_collector=on", "-c", "log_filename=server.log"]
        return [*super().command(), *self.service.command[1:], *logged]


class ComposeRedis(Redis):
    def __init__(self, service):
        super().__init__()
        self.service = service

    def command(self):
        name, *options = self.service.command
        return [program(name), *options, "--bind", "127.0.0.1", "--port", str(self.port)]


class Host(ExitStack):
    """Stands in for the machine that the files expect."""

    def __init__(self, folder, postgres, redis):
        super().__init__()
        self.folder, self.web_port, self.port = folder, free_port(), free_port()
        self.url = f"https://localhost:{self.port}"
        self.authority = folder / "proxy/caddy/pki/authorities/local/root.crt"
        self.replaced = {
            "speech.example.org": f"localhost:{self.port}",
            "0.0.0.0": "127.0.0.1",
            "web:8000": f"127.0.0.1:{self.web_port}",
            "8000": self.web_port,
            "redis:6379": f"127.0.0.1:{redis.port}",
            "6379": redis.port,
            "5432": postgres.port,
            "%2Frun%2Fpostgresql": str(postgres.folder).replace("/", "%2F"),
            "/etc/caddy/Caddyfile": DEPLOY / "Caddyfile",
            "/etc/caddy/batao.Caddyfile": DEPLOY / "Caddyfile",
            "/var/lib/batao-proxy": folder / "proxy",
            **dict.fromkeys(["/data", "/var/lib/batao"], folder / "data"),
            **dict.fromkeys(["/models", "/var/cache/batao"], models_dir()),
        }
        self.usual = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "XDG_DATA_HOME": str(folder / "proxy"),
            "BATAO_UPSTREAM": f"127.0.0.1:{self.web_port}",
        }
        self.forced = {
            "BATAO_CADDY_OPTIONS": f"local_certs\ndefault_bind 127.0.0.1\nhttp_port {free_port()}"
        }

    def here(self, service):
        pattern = "|".join(map(re.escape, self.replaced))

        def local(text):
            return re.sub(pattern, lambda match: str(self.replaced[match[0]]), text)

        name = Path(service.command[0]).name
        found = {"batao": BATAO, "python": sys.executable}.get(name) or program(name)
        environment = {name: local(value) for name, value in service.environment.items()}
        return [found, *map(local, service.command[1:])], self.usual | environment | self.forced

    def start(self, name, service):
        command, environment = self.here(service)
        log = self.enter_context((self.folder / f"{name}.log").open("w"))
        options = {"env": environment, "cwd": self.folder, "stdout": log, "stderr": log}
        return self.enter_context(running(command, **options))

    def run(self, service):
        command, environment = self.here(service)
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()
