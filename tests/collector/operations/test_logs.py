"""Each test makes a real failure that carries someone's data, and reads what the log got."""

import io
import logging
import socket
import threading

import pytest
import requests
from django.db import IntegrityError, transaction
from waitress.server import create_server

from accounts.models import User
from collector.core.refusals import Outage
from collector.jobs import queue
from collector.jobs.runner import run_job
from collector.operations.logs import log_thread_crash

NAME, EMAIL, KEY = "Asha Rao", "asha@example.org", "one-time-key"


@pytest.fixture
def log():
    handler = next(each for each in logging.getLogger().handlers if each.name == "console")
    before = handler.setStream(written := io.StringIO())
    yield written.getvalue
    handler.setStream(before)
    for private in (NAME, EMAIL, KEY):
        assert private not in written.getvalue()


def crash(*_, **__):
    try:
        {}[EMAIL]
    except KeyError as error:
        raise ValueError(NAME) from error


def test_a_crashed_page_is_logged_by_its_route_and_its_code(client, db, log, monkeypatch):
    monkeypatch.setattr("accounts.first_coordinator.setup_key", crash)
    client.raise_request_exception = False
    assert client.get(f"/setup/{KEY}/?email={EMAIL}").status_code == 500
    assert "ERROR django.request: 500 GET /setup/<str:key>/" in log()
    assert "raise ValueError(NAME) from error" in log()
    assert "KeyError\nWhich led to:" in log()


def test_refused_requests_leave_no_path_or_header(client, db, log):
    client.handler.enforce_csrf_checks = True
    assert client.post(f"/setup/{KEY}/", HTTP_ORIGIN=f"https://{KEY}.test").status_code == 403
    assert client.get(f"/pay/{KEY}/", HTTP_HOST=KEY).status_code == 400
    assert client.get(f"/{KEY}").status_code == 404
    assert "django.security.csrf: 403 POST /setup/<str:key>/" in log()
    assert "django.security.DisallowedHost: 400 GET" in log()


def test_a_database_error_does_not_quote_its_row(db, log):
    User.objects.create_user(EMAIL)
    with pytest.raises(IntegrityError) as caught, transaction.atomic():
        User.objects.create_user(EMAIL)
    logging.getLogger("collector.any").warning("It failed: %s", caught.value, exc_info=caught.value)
    assert "it failed: integrityerror: " in log().lower()
    assert "unique" in log().lower()


def test_a_failed_job_is_logged_by_its_number(db, log, settings, monkeypatch):
    monkeypatch.setattr("collector.checks.fast_lane.check", crash)
    job = queue.enqueue("fast_check", 1)
    run_job(job.pk)
    assert f"Job {job.pk} " in log()
    assert log().endswith("ValueError\n")


def test_an_outage_keeps_its_cause_but_no_files_name(log, tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        (tmp_path / f"{NAME}.wav").read_bytes()
    logging.getLogger("collector.any").warning("%s; %s", caught.value, Outage("x", "Disk full."))
    assert log().endswith("FileNotFoundError: No such file or directory; Outage: Disk full.\n")


def test_waitress_logs_no_path(log):
    listener = socket.create_server(("127.0.0.1", 0))
    server = create_server(crash, sockets=[listener], threads=1)
    serving = threading.Thread(target=server.run, daemon=True)
    serving.start()
    url = f"http://127.0.0.1:{server.effective_port}/pay/{KEY}/"
    assert requests.get(url, headers={"Connection": "close"}).status_code == 500
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(server.close)
    assert "ERROR waitress: Error in channel.service\nTraceback" in log()


def test_celery_logs_no_error_text_and_keeps_our_format(log):
    from celery import Celery

    from collector.celery import app

    assert app.conf.worker_hijack_root_logger is False
    Celery(set_as_current=False, fixups=[]).task(crash, shared=False).apply([NAME])
    assert "ERROR celery.app.trace: Error in trace." in log()


def test_a_librarys_arguments_are_withheld_even_when_they_do_not_fit(log):
    library = logging.Logger("library")
    library.addHandler(next(h for h in logging.getLogger().handlers if h.name == "console"))
    library.warning("%d tries for %s", 3, EMAIL)
    library.warning("%(who)s left", {"who": NAME})
    library.warning("%d", NAME)
    assert [line.partition("library: ")[2] for line in log().splitlines()] == [
        "3 tries for …",
        "… left",
        "%d",
    ]


def test_a_crashed_thread_goes_through_the_log(log, monkeypatch):
    monkeypatch.setattr(threading, "excepthook", log_thread_crash)
    thread = threading.Thread(target=crash)
    thread.start()
    thread.join()
    assert "A thread stopped.\nTraceback" in log()
