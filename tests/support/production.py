"""The production set-up: PostgreSQL, Redis, S3, `batao serve` and Celery workers."""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress

from tests.support.programs import S3, Postgres, Redis
from tests.support.server import BATAO, Server


class Worker:
    """`batao worker`, with a data folder of its own, as on another machine."""

    def __init__(self, server, *options, name="worker", **environment):
        self.command = [BATAO, "worker", *options]
        self.log_path = server.folder / f"{name}.log"
        own = {"BATAO_DATA_DIR": str(server.folder / f"{name}-data")}
        shares_files = "BATAO_S3_BUCKET" not in server.environment
        self.environment = server.environment | ({} if shares_files else own) | environment

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )

    def stop(self, how=signal.SIGINT):
        with suppress(ProcessLookupError):
            (os.killpg if how == signal.SIGKILL else os.kill)(self.process.pid, how)
        return self.process.wait(60)


class Production(ExitStack):
    """Starts the three services and the web server. Workers are the caller's to add."""

    def __init__(self, folder, *options, **environment):
        super().__init__()
        self.folder, self.options, self.environment = folder, options, environment

    def __enter__(self):
        with ExitStack() as started:
            services = [started.enter_context(kind()) for kind in (Postgres, Redis, S3)]
            self.postgres, self.redis, self.s3 = services
            environment = {"BATAO_SECRET_KEY": "one key for every machine, " * 3}
            for service in services:
                environment |= service.environment
            server = Server(self.folder, *self.options, **environment | self.environment)
            self.server = started.enter_context(server)
            self.push(started.pop_all())
        return self

    def worker(self, *options, **environment):
        return Worker(self.server, *options, **environment)
