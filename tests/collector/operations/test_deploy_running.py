"""The commands and settings in deploy/, behind the real Caddy, over HTTPS."""

import http.client
import json
import signal
import ssl
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.collector.operations.deployed import (
    ComposePostgres,
    ComposeRedis,
    Host,
    Service,
    compose_services,
    unit,
)
from tests.support.clips import speech
from tests.support.server import Phone, until

TOKEN = "a-token-for-prometheus"
OPEN_DEMO = """from collector.cli.database import start_django; start_django()
from collector.operations.demo import open_demo; open_demo()"""


@pytest.fixture(scope="module")
def shipped(tmp_path_factory, vad):
    settings = {"BATAO_DOMAIN": "speech.example.org", "BATAO_METRICS_TOKEN": TOKEN}
    services = compose_services(tmp_path_factory.mktemp("compose"), settings)
    with (
        ComposePostgres(services["postgres"]) as postgres,
        ComposeRedis(services["redis"]) as redis,
    ):
        postgres.sql("CREATE DATABASE batao")
        yield services, postgres, redis


@pytest.fixture
def host(shipped, tmp_path, monkeypatch):
    with Host(tmp_path, *shipped[1:]) as host:
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(host.authority))
        yield host


def start(host, proxy, web, worker):
    host.start("proxy", proxy)
    process = host.start("web", web)
    until(lambda: "is running" in host.log("web") or process.poll() is not None, "the web server")
    assert process.poll() is None, host.log("web")
    host.start("worker", worker)
    opened = host.run(Service(["python", "-c", OPEN_DEMO], web.environment))
    assert opened.returncode == 0, opened.stderr

    def ready():
        with suppress(OSError):
            return requests.get(f"{host.url}/readyz").ok

    until(ready, "the proxy's certificate")
    return process


def connect(host, source="127.0.0.1"):
    tls = ssl.create_default_context(cafile=host.authority)
    options = {"context": tls, "source_address": (source, 0), "timeout": 30}
    return closing(http.client.HTTPSConnection("localhost", host.port, **options))


def ask(host, source, *request):
    with connect(host, source) as connection:
        connection.request(*request)
        return connection.getresponse().status


@pytest.mark.long
def test_the_systemd_units_credit_a_take(host):
    units = unit("batao-proxy.service"), unit("batao-web.service")
    start(host, *units, unit("batao-worker@.service", "fast"))
    phone = Phone(host)
    assert phone.put(speech(2)).status_code == 201
    assert phone.settled()["credited_s"] > 5


@pytest.mark.long
def test_compose_credits_a_take_and_logs_nobody(shipped, host):
    services, postgres, _ = shipped
    assert host.run(services["web health"]).returncode == 1
    web = start(host, services["proxy"], services["web"], services["worker"])
    for name in ("web", "postgres", "redis"):
        assert host.run(services[f"{name} health"]).returncode == 0, name

    page = requests.get(f"{host.url}/accounts/login/")
    assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert {cookie.secure for cookie in page.cookies} == {True}
    phone = Phone(host)
    a_slow_take_is_kept_and_delays_nobody(host, phone)
    assert phone.settled()["credited_s"] > 5
    large_bodies_pass_up_to_the_limit(host, phone)
    clients_cannot_name_their_own_address(host, postgres)
    all_web_processes_are_counted(host)

    postgres.sql("CREATE TABLE people AS SELECT 'Asha ' || 'Rao' AS name")
    with pytest.raises(psycopg.errors.UniqueViolation, match="Asha Rao"):
        postgres.sql("CREATE UNIQUE INDEX ON people (name); INSERT INTO people VALUES ('Asha Rao')")
    web.send_signal(signal.SIGTERM)
    assert web.wait(30) == 0
    with ThreadPoolExecutor() as meanwhile:
        failed = meanwhile.submit(ask, host, "127.0.0.9", "GET", "/pay/one-time-key/")
        doctor = host.run(Service(["batao", "doctor"], services["web"].environment))
    assert failed.result() == 502
    assert "1 on the slow lane" in doctor.stdout
    assert [line for line in doctor.stdout.splitlines() if line.startswith("fault")] == []
    assert doctor.returncode == 0

    logs = "".join(map(host.log, ["proxy", "web", "worker"]))
    logs += (postgres.folder / "log/server.log").read_text()
    assert '"status":502' in logs
    assert "duplicate key" in logs
    for private in ("one-time-key", "127.0.0.9", "Asha", "Test Speaker", TOKEN, "Traceback"):
        assert private not in logs


def a_slow_take_is_kept_and_delays_nobody(host, phone):
    form = {"data": {"stimulus": phone.get("stimuli")[0]["id"]}, "files": {"audio": speech(1)}}
    take = requests.Request("PUT", f"{phone.url}/recordings/{uuid.uuid4()}", **form)
    take = phone.http.prepare_request(take)

    def trickle():
        for start in range(0, len(take.body), step := len(take.body) // 10):
            yield take.body[start : start + step]
            assert phone.get("progress")["recordings"] == 0 or start + step >= len(take.body)
            time.sleep(0.05)

    assert ask(host, "127.0.0.1", "PUT", take.path_url, trickle(), take.headers) == 201


def large_bodies_pass_up_to_the_limit(host, phone):
    assert phone.put(speech(3) + bytes(20 * 10**6)).status_code == 201
    too_long = {"Content-Length": str(2**30 + 1)}
    assert ask(host, "127.0.0.9", "PUT", "/api/v1/x", bytes(10_000), too_long) == 413


def clients_cannot_name_their_own_address(host, postgres):
    def guessers(source, claimed):
        headers = {"X-Forwarded-For": claimed, "Content-Type": "application/json"}
        headers["X-Forwarded-Proto"] = "http"
        code = json.dumps({"code": "X"})
        assert ask(host, source, "POST", "/api/v1/recover", code, headers) == 400
        with psycopg.connect(postgres.url, dbname="batao") as database:
            keys = "SELECT count(DISTINCT key) FROM limits_usage WHERE key LIKE 'wrong-codes:%'"
            return database.execute(keys).fetchone()[0]

    assert guessers("127.0.0.2", "198.51.100.1") == 1
    assert guessers("127.0.0.2", "198.51.100.2") == 1
    assert guessers("127.0.0.3", "198.51.100.2") == 2


def all_web_processes_are_counted(host):
    direct = f"http://127.0.0.1:{host.web_port}"
    as_proxy = {"X-Forwarded-Proto": "https"}
    with ThreadPoolExecutor(8) as crowd:
        list(crowd.map(lambda _: requests.get(direct, headers=as_proxy), range(40)))
    assert requests.get(f"{host.url}/metrics").status_code == 401
    for url in (host.url, direct, direct, direct):
        text = requests.get(f"{url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        home = {s.name: s.value for s in samples if s.labels.get("route") == "/"}
        assert home["batao_requests_total"] == home["batao_request_seconds_count"] == 40
