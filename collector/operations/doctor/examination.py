"""Checks the settings, the database, the broker, the workers, their jobs and their models.

The checks run side by side, so that a service that hangs costs one wait in all.
"""

import threading
import time
from collections.abc import Callable, Iterator

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core import signing
from django.core.checks.security.base import check_secret_key as weak_key_warnings
from django.db import NotSupportedError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac

from collector.celery import REDIS
from collector.core import environment
from collector.jobs import broker
from collector.jobs.backlog import backlogs
from collector.jobs.heartbeats import live_workers
from collector.jobs.lanes import DEEP, FAST, SLOW
from collector.jobs.models import Job
from collector.operations.doctor import storage
from collector.operations.doctor.findings import Finding, fault, first_line, ok, warning
from collector.operations.upgrade import pending_migrations
from qc.audio import silero
from qc.speech import sentence_embeddings, transcription, voices
from qc.speech.pipeline import Plan
from qc.weights import models_dir, sha256_of

ONE_KEY = (
    "Give every machine the same BATAO_SECRET_KEY: the one in use before, which is in the first "
    "machine's data folder as secret-key unless you set it yourself."
)
# How long a job may wait for a worker before the doctor mentions it.
LONGEST_WAIT_S = {FAST: 120, SLOW: 3600, DEEP: 24 * 3600}
FETCH = "Run `batao models fetch`, or copy the models to BATAO_MODELS_DIR."
SET_ASIDE_FIX = "Read the workers' log. The campaign's overview has the cause, and tries again."
PATIENCE_S = 10
Check = Callable[[], Iterator[Finding]]


def check_configuration() -> Iterator[Finding]:
    """Flag settings that are well formed, but unsafe or incomplete."""
    if settings.PUBLIC_URL.startswith("http:"):
        yield fault(
            "BATAO_URL is not https, so phones will not open their microphones.",
            "Put a proxy with a certificate in front, and set BATAO_URL to its https address.",
        )
    else:
        yield ok(f"Reached at {settings.PUBLIC_URL or 'localhost only (BATAO_URL is not set)'}.")
    if weak_key_warnings(None):
        yield fault(
            "BATAO_SECRET_KEY is short enough to guess.",
            "Use 50 random characters or more, such as from `openssl rand -hex 32`.",
        )
    if not settings.S3_BUCKET and environment.s3_endpoint():
        yield warning("Files go to the data folder, not to S3.", "Set BATAO_S3_BUCKET too.")
    if settings.SENDS_MAIL and settings.DEFAULT_FROM_EMAIL.endswith("@localhost"):
        yield warning("Mail from batao@localhost will be refused.", "Set BATAO_EMAIL_FROM.")


def check_secret_key() -> Iterator[Finding]:
    """Flag a key that differs from the web servers'. The latest signed sessions show theirs."""
    latest = Session.objects.order_by("-expire_date").values_list("session_data", flat=True)
    ours = [_signed_here(data) for data in latest[:20]]
    mark = salted_hmac("doctor", "", algorithm="sha256").hexdigest()[:8]
    if ours and not ours[0]:
        yield fault(f"The latest sign-in used another key than this machine's ({mark}).", ONE_KEY)
    elif not all(ours):
        yield warning(f"Some recent sign-ins used another key than this one ({mark}).", ONE_KEY)
    else:
        yield ok(f"Its mark is {mark}. Every machine must show the same.")


def check_database() -> Iterator[Finding]:
    """Check that the database answers, is new enough, keeps commits and has today's schema."""
    try:
        connection.ensure_connection()
    except NotSupportedError as error:
        yield fault(f"{first_line(error)}.", "Upgrade the database server.")
        return
    if connection.vendor == "postgresql":
        yield from _check_postgresql()
    else:
        yield ok(f"SQLite {'.'.join(map(str, connection.get_database_version()))}.")
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    apps = executor.loader.migrated_apps
    if behind := pending_migrations(executor):
        yield fault(f"Migrations not applied: {len(behind)}.", "Start `batao serve`.")
    elif any(key not in graph.nodes for key in applied if key[0] in apps):
        yield fault("A newer Batao has migrated this database.", "Upgrade Batao on this machine.")
    else:
        yield ok("The schema is up to date.")


def check_broker() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        yield ok("None is needed: `batao serve` runs its own workers.")
        return
    broker.probe()
    yield ok("Redis answers, and passes on a message sent as a job's is.")
    if REDIS.skips_verification:
        yield warning(
            "REDIS_URL turns off the check of Redis's certificate or name.",
            "Remove ssl_cert_reqs and ssl_check_hostname. Name a private CA with ssl_ca_certs.",
        )


def check_workers() -> Iterator[Finding]:
    """Flag each lane that has no live worker."""
    live = live_workers()
    command = "batao worker" if settings.REDIS_URL else "batao serve"
    for lane in Job.LANES:
        if live[lane]:
            yield ok(f"{live[lane]} on the {lane} lane.")
        else:
            # Credit needs no deep checks, and a small server may go without them.
            level = warning if lane == DEEP else fault
            yield level(f"None on the {lane} lane.", f"Run `{command}` with {lane} in BATAO_LANES.")


def check_jobs() -> Iterator[Finding]:
    """Flag jobs that failed, are being retried or have waited too long."""
    problems = []
    for lane, backlog in backlogs().items():
        where = f"In the {lane} lane,"
        if backlog.failed:
            problems.append(fault(f"{where} {backlog.failed} failed every try.", SET_ASIDE_FIX))
        if backlog.retrying:
            text = f"{where} {backlog.retrying} met an error and will run again."
            problems.append(warning(text, "Read the workers' log."))
        if backlog.oldest_s > LONGEST_WAIT_S[lane]:
            text = f"{where} {backlog.due} wait, the oldest for {backlog.oldest_s / 60:.0f} min."
            level = fault if lane == FAST else warning
            problems.append(level(text, "Start more workers for that lane."))
    yield from problems or [ok("None is stuck.")]


def check_models() -> Iterator[Finding]:
    """Check that this machine has the models of its own lanes. Nothing is downloaded."""
    if FAST in settings.LANES:
        path = models_dir() / silero.MODEL.name
        if path.is_file() and sha256_of(path) == silero.MODEL.sha256:
            yield ok("The fast lane's is here.")
        else:
            yield fault(f"{path} is missing or damaged, and credit needs it.", FETCH)
    if DEEP in settings.LANES:
        plan = Plan(speech_model=settings.WHISPER_MODEL, voice_model=settings.VOICE_MODEL)
        ready = {
            plan.recogniser: transcription.is_ready(plan.recogniser),
            plan.speaker_model: voices.is_ready(plan.speaker_model),
            "the sentence model": sentence_embeddings.is_ready(),
        }
        if missing := [name for name, here in ready.items() if not here]:
            yield warning(f"The deep lane lacks {', '.join(missing)}.", FETCH)
        else:
            yield ok("The deep lane's are here.")


# For each: the check, and what to look at if it breaks or hangs.
CHECKS: dict[str, tuple[Check, str]] = {
    "settings": (check_configuration, "Compare the environment with docs/admin/settings.md."),
    "database": (check_database, "Start the database, and check DATABASE_URL."),
    "broker": (
        check_broker,
        "Start Redis, and check REDIS_URL. Name a private CA with ?ssl_ca_certs=FILE.",
    ),
    "storage": (storage.check_storage, storage.FIX),
    "disk": (storage.check_disk, "Check BATAO_DATA_DIR and TMPDIR."),
    "models": (check_models, "Check BATAO_MODELS_DIR, and run `batao models fetch`."),
}
NEED_THE_DATABASE: dict[str, tuple[Check, str]] = {
    "secret key": (check_secret_key, "Check the database."),
    "files": (storage.check_shared, storage.FIX),
    "erasure": (storage.check_erasures, "Check the database."),
    "workers": (check_workers, "Check the database."),
    "jobs": (check_jobs, "Check the database."),
}


def examine() -> Iterator[tuple[str, Finding]]:
    """Run every check, and return each finding with its topic.

    Checks that need the database or the storage are skipped if that has a fault.
    """
    found = _run_at_once(CHECKS)
    faulty = {name for name, findings in found.items() for f in findings if f.level == "fault"}
    if "database" not in faulty:
        skipped = "files" if "storage" in faulty else ""
        found |= _run_at_once({n: c for n, c in NEED_THE_DATABASE.items() if n != skipped})
    return ((name, finding) for name, findings in found.items() for finding in findings)


def _run_at_once(checks: dict[str, tuple[Check, str]]) -> dict[str, list[Finding]]:
    """Run each check on a thread. One that raises or does not end in time yields a fault."""
    found = {
        name: [fault(f"No answer in {PATIENCE_S} s.", fix)] for name, (_, fix) in checks.items()
    }

    def run(name: str) -> None:
        check, fix = checks[name]
        findings: list[Finding] = []
        try:
            findings.extend(check())
        except Exception as error:
            findings.append(fault(f"{first_line(error)}.", fix))
        found[name] = findings
        connection.close()

    threads = [threading.Thread(target=run, args=[name], daemon=True) for name in checks]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + PATIENCE_S
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return dict(found)


def _signed_here(session_data: str) -> bool:
    try:
        signing.Signer(salt=SessionStore().key_salt).unsign(session_data)
    except signing.BadSignature:
        return False
    return True


def _check_postgresql() -> Iterator[Finding]:
    names = ["server_version", "server_encoding", "fsync", "synchronous_commit"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT name, setting FROM pg_settings WHERE name = ANY(%s)", [names])
        setting = dict(cursor.fetchall())
    yield ok(f"PostgreSQL {setting['server_version'].split()[0]}.")
    if setting["server_encoding"] != "UTF8":
        yield fault("The encoding is not UTF8.", "Create the database with `createdb -E UTF8`.")
    for name in ("fsync", "synchronous_commit"):
        if setting[name] == "off":
            yield fault(
                f"{name} is off, so a crash can lose acknowledged takes.",
                f"Set {name} = on in postgresql.conf.",
            )
