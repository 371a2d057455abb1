"""Real PostgreSQL, Redis and S3 servers on loopback. Each can be stopped and started again."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import psycopg
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.needs import program
from tests.support.server import free_port, until

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **{"stdout": subprocess.DEVNULL} | options)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Program:
    """A server with a port and a folder of its own. `environment` points Batao at it."""

    usual_stop = signal.SIGINT
    options = {}

    def __init__(self, port=None):
        self.port = port or free_port()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="batao-service-"))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def ready(self):
        return listens(self.port)

    def start(self):
        self.process = subprocess.Popen(self.command(), cwd=self.folder, **QUIET, **self.options)
        name = type(self).__name__
        until(lambda: self.process.poll() is not None or self.ready(), name)
        assert self.process.poll() is None, f"{name} exited as it started"

    def stop(self, how=None):
        self.process.send_signal(how or self.usual_stop)
        self.process.wait(60)


class Redis(Program):
    def command(self):
        where = ["--bind", "127.0.0.1", "--port", str(self.port)]
        return [program("redis-server"), *where, "--save", ""]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    @property
    def environment(self):
        return {"REDIS_URL": self.url}


class Postgres(Program):
    def __init__(self, port=None, *settings):
        super().__init__(port)
        self.settings = [part for setting in settings for part in ("-c", setting)]

    def prepare(self):
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")), reverse=True)
        self.initdb = Path(program("initdb", *debian)).resolve()
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.options = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
        create = [self.initdb, "-D", ".", "-U", "batao", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, cwd=self.folder, capture_output=True, **self.options)

    def command(self):
        where = ["-D", self.folder, "-k", self.folder, "-h", "127.0.0.1", "-p", str(self.port)]
        return [self.initdb.with_name("postgres"), *where, *self.settings]

    def ready(self):
        with suppress(psycopg.OperationalError):
            return self.sql("SELECT 1")

    def sql(self, statement, *values):
        with psycopg.connect(self.url, autocommit=True) as database:
            cursor = database.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def dump(self, path):
        self._client("pg_dump", "--file", path, "postgres")

    def load(self, path, database="postgres"):
        self._client("psql", "--file", path, "--set", "ON_ERROR_STOP=1", "-1", database)
        return self

    def _client(self, name, *arguments):
        where = ["-h", "127.0.0.1", "-p", str(self.port), "-U", "batao"]
        command = [self.initdb.with_name(name), *where, *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    @property
    def url(self):
        return f"postgresql://batao@127.0.0.1:{self.port}/postgres"

    @property
    def environment(self):
        return {"DATABASE_URL": self.url}


class S3(Program):
    """SeaweedFS, with two keys and no anonymous access.

    The store behind the gateway takes half a minute to restart, so `stop` ends only the gateway.
    """

    usual_stop = signal.SIGKILL  # Asked politely, it waits a quarter of a minute.
    BUCKET, KEY, SECRET = "batao", "test-key", "test-secret"
    LIMITED_KEY = "limited-key"  # It has the same secret, and may do only what `allow` lets it.

    def prepare(self):
        keys = [{"accessKey": self.KEY, "secretKey": self.SECRET}]
        batao = {
            "name": "batao",
            "credentials": keys,
            "actions": ["Admin", "Read", "Write", "List"],
        }
        keys = [{"accessKey": self.LIMITED_KEY, "secretKey": self.SECRET}]
        limited = {"name": "limited", "credentials": keys}
        (self.folder / "keys.json").write_text(json.dumps({"identities": [batao, limited]}))
        parts = ("master.port", "volume.port", "filer.port")
        self.ports = {name: free_port() for part in parts for name in (part, f"{part}.grpc")}
        command = [
            program("weed"),
            *("server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-filer", "-master.raftHashicorp", "-master.electionTimeout=1s"),
            *("-volume.max=200", "-master.volumeSizeLimitMB=1000"),
            *(f"-{name}={port}" for name, port in self.ports.items()),
        ]
        self.store = subprocess.Popen(command, cwd=self.folder, **QUIET)
        until(lambda: listens(self.ports["filer.port.grpc"]), "SeaweedFS's filer")

    def __exit__(self, *_):
        self.store.kill()
        self.store.wait(60)
        super().__exit__()

    def command(self):
        filer = f"127.0.0.1:{self.ports['filer.port']}.{self.ports['filer.port.grpc']}"
        return [
            *(program("weed"), "s3", "-config=keys.json", f"-filer={filer}", "-ip.bind=127.0.0.1"),
            *(f"-port={self.port}", f"-port.grpc={free_port()}", "-port.iceberg=0"),
        ]

    def ready(self):
        with suppress(BotoCoreError, ClientError):
            if listens(self.port):
                client = self.client()
                with suppress(ClientError):
                    client.create_bucket(Bucket=self.BUCKET)
                client.put_object(Bucket=self.BUCKET, Key="ready", Body=b"x" * 5000)
                return client.delete_object(Bucket=self.BUCKET, Key="ready")

    def set_versioning(self, status="Enabled", bucket=BUCKET):
        """Turn a bucket's versioning on, or pass "Suspended". It can never be off again."""
        self.client().put_bucket_versioning(
            Bucket=bucket, VersioningConfiguration={"Status": status}
        )

    def new_bucket(self, versioning=None):
        """Make an empty bucket, with `versioning` "Enabled" or off, and return its name."""
        name = f"bucket-{uuid.uuid4().hex}"
        self.client().create_bucket(Bucket=name)
        if versioning:
            self.set_versioning(versioning, name)
        return name

    def allow(self, bucket, actions):
        """Let LIMITED_KEY do just these S3 actions in a bucket."""
        rule = {
            "Effect": "Allow",
            "Principal": "arn:aws:iam::000000000000:user/limited",
            "Action": sorted(actions),
            "Resource": [f"arn:aws:s3:::{bucket}", f"arn:aws:s3:::{bucket}/*"],
        }
        policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
        self.client().put_bucket_policy(Bucket=bucket, Policy=policy)

    def everything(self, bucket=BUCKET):
        """(name, bytes) of every version. A delete marker or an unfinished upload has b""."""
        client, found = self.client(), []
        for page in client.get_paginator("list_object_versions").paginate(Bucket=bucket):
            for it in page.get("Versions", []):
                version = client.get_object(Bucket=bucket, Key=it["Key"], VersionId=it["VersionId"])
                found.append((it["Key"], version["Body"].read()))
            found += [(it["Key"], b"") for it in page.get("DeleteMarkers", [])]
        uploads = client.list_multipart_uploads(Bucket=bucket).get("Uploads", [])
        return sorted(found + [(it["Key"], b"") for it in uploads])

    def client(self):
        keys = {"aws_access_key_id": self.KEY, "aws_secret_access_key": self.SECRET}
        config = Config(retries={"total_max_attempts": 1})
        return boto3.client("s3", "us-east-1", endpoint_url=self.url, config=config, **keys)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def environment(self):
        return {
            "BATAO_S3_BUCKET": self.BUCKET,
            "BATAO_S3_ENDPOINT": self.url,
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
