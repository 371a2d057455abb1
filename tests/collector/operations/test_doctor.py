"""The doctor on faulty set-ups. Other files have it on a healthy one, and on a bucket."""

import shutil
import subprocess
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from collector.cli.doctor import command
from collector.core.storage import store
from collector.jobs import heartbeats
from collector.jobs.models import Job
from collector.operations.doctor import examination, storage
from tests.support.clips import speech
from tests.support.programs import S3
from tests.support.server import BATAO, Server, free_port


def troubles(check):
    findings = [finding for finding in check() if finding.level != "ok"]
    assert all(finding.fix for finding in findings)
    return "\n".join(f"{finding.level}: {finding.text} {finding.fix}" for finding in findings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "postgresql://batao:hush#hush@db/batao"),
        ("DATABASE_URL", "postgresql://batao:123/hush@db/batao"),
        ("DATABASE_URL", "mysql://batao:hush@db/batao"),
        ("REDIS_URL", "hush@redis:6379"),
        ("BATAO_EMAIL_URL", "smtp+tls://me:hush@[mail"),
        ("BATAO_URL", "https://me:hush@speech.example.org"),
        ("BATAO_S3_ENDPOINT", "s3.example.org"),
        ("BATAO_PROXY_COUNT", "two"),
        ("BATAO_LEASE_SECONDS", "0"),
        ("BATAO_METRICS_TOKEN", "hush"),
    ],
)
def test_a_malformed_setting_is_named_and_not_repeated(name, value):
    done = CliRunner().invoke(command, env={name: value})
    assert done.exit_code == 1
    assert done.output.startswith(f"fault    settings    {name} must")
    assert "hush" not in done.output


def test_with_everything_down_it_names_each_fix_and_no_password(tmp_path):
    closed = f"127.0.0.1:{free_port()}"
    down = S3().environment | {
        "BATAO_S3_ENDPOINT": f"http://{closed}",
        "DATABASE_URL": f"postgresql://batao:hush-hush@{closed}/batao",
        "REDIS_URL": f"redis://:hush-hush@{closed}/0",
        "BATAO_MODELS_DIR": str(tmp_path / "none"),
    }
    environment = Server(tmp_path, **down).environment
    done = subprocess.run([BATAO, "doctor"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    for fix in ("DATABASE_URL", "REDIS_URL", "BATAO_S3_ENDPOINT", "batao models fetch"):
        assert fix in done.stdout
    for unwanted in ("hush", S3.SECRET, "Traceback", "No answer"):
        assert unwanted not in done.stdout


def test_a_check_that_hangs_is_a_fault_and_holds_up_no_other(monkeypatch):
    released = threading.Event()
    checks = {
        "database": (released.wait, "Start it."),
        "settings": (examination.check_configuration, ""),
    }
    monkeypatch.setattr(examination, "CHECKS", checks)
    monkeypatch.setattr(examination, "PATIENCE_S", 0.5)
    levels = {name: finding.level for name, finding in examination.examine()}
    released.set()
    assert levels == {"database": "fault", "settings": "ok"}


def test_unsafe_settings(settings):
    assert troubles(examination.check_configuration) == ""
    settings.PUBLIC_URL, settings.SECRET_KEY = "http://speech.example.org", "changeme"
    assert "fault: BATAO_URL is not https" in troubles(examination.check_configuration)
    assert "fault: BATAO_SECRET_KEY is short" in troubles(examination.check_configuration)


def test_a_schema_that_is_behind_or_ahead(db):
    recorder = MigrationRecorder(connection)
    assert "migrat" not in troubles(examination.check_database)
    recorder.record_applied("jobs", "9999_future")
    assert "fault: A newer Batao" in troubles(examination.check_database)
    recorder.migration_qs.filter(app="sessions").delete()
    assert "fault: Migrations not applied: 1." in troubles(examination.check_database)


def test_a_machine_with_another_secret_key(db, settings):
    SessionStore().create()
    assert troubles(examination.check_secret_key) == ""
    settings.SECRET_KEY = "another machine's"
    assert troubles(examination.check_secret_key).startswith("fault")
    SessionStore().create()
    assert troubles(examination.check_secret_key).startswith("warning")


def test_a_machine_with_another_data_folder(app, settings, tmp_path):
    app.send(speech(1))
    assert troubles(storage.check_shared) == ""
    settings.MEDIA_ROOT = tmp_path / "elsewhere"
    assert troubles(storage.check_storage) == ""
    assert list(store().walk()) == []
    assert troubles(storage.check_shared).startswith("fault: The newest recording is not")


def test_a_full_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2 * 10**8))
    assert troubles(storage.check_disk).startswith("fault: 0.2 GB free")


def test_missing_workers_and_stuck_jobs(db):
    heartbeats.report({"one": "fast"})
    found = troubles(examination.check_workers)
    assert "fault: None on the slow lane" in found
    assert "warning: None on the deep lane" in found
    assert "fast" not in found
    Job.objects.create(kind="any", subject=1)
    assert troubles(examination.check_jobs) == ""
    Job.objects.create(kind="any", subject=2, due_at=timezone.now() - timedelta(minutes=10))
    Job.objects.create(kind="any", subject=3, state="failed", lane="slow", error="Asha Rao")
    found = troubles(examination.check_jobs)
    assert "fault: In the fast lane, 2 wait, the oldest for 10 min" in found
    assert "fault: In the slow lane, 1 failed every try" in found
    assert "Asha" not in found
