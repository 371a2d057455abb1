import os
import subprocess
import sys

import pytest
from django.db import OperationalError, connection

from collector.operations import middleware
from tests.support.needs import ROOT


@pytest.fixture(autouse=True)
def forgetful():
    middleware._readiness.cache_clear()


def test_probes_answer_on_any_host_over_plain_http(client, db, settings):
    settings.SECURE_SSL_REDIRECT = True
    assert client.get("/", HTTP_HOST="10.0.0.7:8000").status_code == 400
    assert client.get("/healthz", HTTP_HOST="10.0.0.7:8000").status_code == 200
    ready = client.get("/readyz", HTTP_HOST="10.0.0.7:8000")
    assert (ready.status_code, ready.json()) == (200, {"database": True, "storage": True})
    assert "no-store" in ready["Cache-Control"]


def test_without_its_database_it_is_alive_but_not_ready(client, db):
    def down(*_):
        raise OperationalError("no route to db.internal")

    with connection.execute_wrapper(down):
        assert client.get("/healthz").status_code == 200
        ready = client.get("/readyz")
    assert (ready.status_code, ready.json()) == (503, {"database": False, "storage": True})


def test_without_its_storage_it_is_not_ready(client, db, settings):
    settings.MEDIA_ROOT.write_text("a file where the folder should be")
    ready = client.get("/readyz")
    assert (ready.status_code, ready.json()) == (503, {"database": True, "storage": False})


def test_a_flood_of_probes_does_not_reach_the_database(client, db, django_assert_max_num_queries):
    with django_assert_max_num_queries(5):
        for _ in range(50):
            client.get("/readyz")


def test_djangos_deployment_check_is_clean_with_an_https_address(tmp_path):
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "collector.settings",
        "BATAO_URL": "https://speech.example.org",
        "BATAO_DATA_DIR": str(tmp_path),
    }
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout == "System check identified no issues (2 silenced).\n", done.stderr


def test_a_laptop_is_not_sent_to_https(client, db):
    page = client.get("/accounts/login/", HTTP_HOST="localhost:8000")
    assert page.status_code == 200
    assert "Strict-Transport-Security" not in page
    assert not page.cookies["csrftoken"]["secure"]
