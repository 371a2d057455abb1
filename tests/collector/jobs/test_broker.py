"""Redis over TLS, with a real server."""

import runpy

import pytest
from redis import Redis

import collector.celery
from collector.core import environment
from collector.core.refusals import Outage
from collector.jobs import broker, sweep
from collector.jobs.models import Job
from collector.operations.doctor import examination
from tests.support.hosted import TlsRedis, make_certificates


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with TlsRedis(make_certificates(tmp_path_factory.mktemp("certificates"))) as running:
        yield running


@pytest.fixture
def admin(redis):
    with Redis.from_url(redis.address(f"ssl_ca_certs={redis.ca}")) as client:
        client.flushall()
        yield client


@pytest.fixture
def use(monkeypatch, settings):
    """Configures Celery afresh, as a process would that starts with this REDIS_URL."""
    from kombu import pools

    def use(url):
        monkeypatch.setenv("REDIS_URL", url)
        settings.REDIS_URL = url
        for name, value in runpy.run_path(collector.celery.__file__).items():
            if name in ("app", "REDIS"):
                monkeypatch.setattr(collector.celery, name, value)
        monkeypatch.setattr(examination, "REDIS", collector.celery.REDIS)

    monkeypatch.setattr(broker, "_warned_at", {})
    yield use
    pools.reset()


@pytest.mark.parametrize(
    ("options", "host", "unverified"),
    [
        ("ssl_ca_certs={ca}", "127.0.0.1", False),
        ("ssl_ca_certs={ca}&ssl_cert_reqs=CERT_REQUIRED", "127.0.0.1", False),
        ("ssl_ca_certs={ca}&ssl_cert_reqs=required", "127.0.0.1", False),
        ("ssl_ca_certs={ca}&ssl_check_hostname=False", "localhost", True),
        ("ssl_cert_reqs=none", "localhost", True),
        ("ssl_cert_reqs=CERT_NONE", "localhost", True),
    ],
)
def test_the_sweep_sends_a_job_once(db, redis, admin, use, options, host, unverified):
    use(redis.address(options.format(ca=redis.ca), host))
    Job.objects.create(kind="any", subject=1, lane="slow")
    for _ in range(2):
        sweep.sweep()
        assert admin.llen("slow") == broker.messages_waiting("slow") == 1
    assert collector.celery.REDIS.skips_verification == unverified


@pytest.mark.parametrize(
    ("options", "host", "cause"),
    [
        ("", "127.0.0.1", "certificate verify failed"),
        ("ssl_cert_reqs=CERT_REQUIRED", "127.0.0.1", "certificate verify failed"),
        ("ssl_cert_reqs=optional", "127.0.0.1", "certificate verify failed"),
        ("ssl_ca_certs={ca}", "localhost", "Hostname mismatch"),
    ],
)
def test_a_doubtful_certificate_is_refused_aloud(
    db, redis, admin, use, caplog, options, host, cause
):
    use(redis.address(options.format(ca=redis.ca), host))
    job = Job.objects.create(kind="any", subject=1, lane="slow")
    sweep.sweep()
    sweep.sweep()
    assert caplog.text.count(cause) == 1
    broker.announce([job])
    with pytest.raises(Outage, match=cause):
        list(examination.check_broker())
    assert admin.keys() == []


@pytest.mark.parametrize(
    ("options", "levels"),
    [("ssl_ca_certs={ca}", ["ok"]), ("ssl_cert_reqs=none", ["ok", "warning"])],
)
def test_the_doctors_message_leaves_nothing_behind(redis, admin, use, options, levels):
    use(redis.address(options.format(ca=redis.ca)))
    assert [finding.level for finding in examination.check_broker()] == levels
    assert admin.keys() == []


def test_a_redis_that_answers_but_takes_no_message_is_noticed(db, redis, admin, use, caplog):
    use(redis.url)
    Job.objects.create(kind="any", subject=1, lane="slow")
    admin.config_set("maxmemory", 1)
    try:
        assert admin.ping()
        with pytest.raises(Outage, match="maxmemory"):
            list(examination.check_broker())
        sweep.sweep()
    finally:
        admin.config_set("maxmemory", 0)
    assert "Jobs cannot be sent to Redis" in caplog.text


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("rediss://localhost/0?ssl_cert_reqs=always", "required, optional, none"),
        ("rediss://localhost/0?ssl_ca_certs=/no/such.pem", "/no/such.pem, which cannot be read"),
        ("rediss://localhost/0?verify=no", "does not know"),
        ("redis://localhost/0?ssl_cert_reqs=required", "must start with rediss://"),
        ("redis://localhost/jobs", "number of a database"),
    ],
)
def test_a_mistake_in_the_address_is_named_at_the_start(monkeypatch, url, advice):
    monkeypatch.setenv("REDIS_URL", url)
    [mistake] = environment.mistakes()
    assert advice in mistake
